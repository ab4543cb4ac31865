#pragma once

#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

// A .tanim clip names its bones, and its keys are offsets from their rest pose. Tallow's space is left-handed: it is
// glTF's with Z reversed.
namespace sinew::tallow {

// Throws InputError. Tracks for bones that the skeleton lacks are a warning.
rig::Clip read_clip(Sources& sources, const std::string& path, const rig::Skeleton& skeleton, Diagnostics& warnings);

// Writes a key wherever one of a joint's channels has one. Tallow interpolates them linearly. Throws InputError, naming
// `source`, if a joint that moves cannot be told by its name.
void write_clip(const rig::Skeleton& skeleton, const rig::Clip& clip, const std::string& source, ByteSink& sink);

}  // namespace sinew::tallow
