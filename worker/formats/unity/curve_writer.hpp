#pragma once

#include "worker/formats/unity/object_writer.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

namespace sinew::unity {

// The items that a lowered clip adds to each list of an AnimationClip, by that list's key.
std::map<std::string_view, std::string> list_items(const OutputFile& file, const controller::Clip& clip);

// A curve's entry in the clip's binding cache.
YamlNode binding_of(const controller::Curve& curve, YamlNode script);

}  // namespace sinew::unity
