#pragma once

#include <string>

#include "worker/base/sources.hpp"
#include "worker/controller/graph.hpp"
#include "worker/formats/unity/yaml_writer.hpp"

namespace sinew::unity {

// Writes a copy of the .anim that `clip.source` names, as the object `id` called `name`, with the clip's loop setting
// and curves. A curve replaces the file's own for the same property; all else is kept. Throws InputError.
void put_stored_clip(std::string& out, const controller::Clip& clip, FileId id, std::string_view name,
                     Sources& sources);

}  // namespace sinew::unity
