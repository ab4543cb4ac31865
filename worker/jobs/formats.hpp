#pragma once

#include <string>
#include <string_view>

#include "worker/base/sources.hpp"
#include "worker/jobs/options.hpp"
#include "worker/rig/model.hpp"

// Which files a conversion reads and writes. Extensions match in any letter case.
namespace sinew::jobs {

bool is_model(std::string_view path);
bool needs_assimp(std::string_view path);

// An .anim or .tanim file, which has no skeleton of its own.
bool is_bare_clip(std::string_view path);

// A kind of source that projects hold for other reasons too, so that only a pattern with its extension takes it.
bool needs_own_pattern(std::string_view path);

// Throws InputError.
rig::Model read_model(Sources& sources, const std::string& path, const rig::ReadRequest& request,
                      Diagnostics& warnings);

enum class Format : uint8_t { humanoid, generic, legacy, glb, gltf, tanim, packed, unit };

std::string_view extension_for(Format format);
bool is_conversion_output(std::string_view path);

// The one that the options name. Otherwise a MilkShape model gives a unit, a target generic clips, and all else
// humanoid ones.
Format format_of(const std::string& source, const Options& options);

// One file holds all the clips, and the model's appearance.
constexpr bool holds_model(Format format) {
  return format == Format::glb || format == Format::gltf || format == Format::unit;
}

}  // namespace sinew::jobs
