#pragma once

#include "worker/formats/unity/yaml_values.hpp"
#include "worker/rig/model.hpp"

namespace sinew::unity {

// The values, without times, of a curve that has keys, on each of a clip's frames. Its keys have `width` components.
// Throws InputError.
rig::Channel sample_curve(const FieldReader& fields, const YamlNode& curve, size_t width, const rig::Clip& clip);

}  // namespace sinew::unity
