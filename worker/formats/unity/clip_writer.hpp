#pragma once

#include "worker/formats/unity/object_writer.hpp"

namespace sinew::unity {

// Writes a lowered clip as the object `id` called `name`. If it has a source, that .anim is copied: a curve of the clip
// replaces the file's own for the same property, and all else is kept. Throws InputError.
void put_clip(OutputFile& file, const controller::Clip& clip, FileId id, std::string_view name, Sources& sources);

// Throws InputError unless the clip's source can be used.
void check_stored_clip(const controller::Clip& clip, Sources& sources);

}  // namespace sinew::unity
