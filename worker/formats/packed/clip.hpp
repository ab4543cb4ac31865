#pragma once

#include <stop_token>
#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/reduction.hpp"

// The packed clip, `.sclip`: a skeleton and one clip, with its playback settings. docs/formats.md has the layout.
namespace sinew::packed {

inline constexpr std::string_view k_magic = "SINEWCLP";
inline constexpr uint32_t k_version = 1;

struct Packing {
  rig::Tolerance tolerance;
  double metre = 1;
  rig::Interpolation interpolation = rig::Interpolation::linear;
  bool is_in_metres = false;
};

// Packs a baked clip as coarsely as the tolerance allows, which it checks on every joint and frame. Returns the clip as
// it will be read. Throws Cancelled.
rig::Clip write(const rig::Skeleton& skeleton, const rig::Clip& clip, const Packing& packing, ByteSink& sink,
                const std::stop_token& stop = {});

// Throws InputError.
rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings);

}  // namespace sinew::packed
