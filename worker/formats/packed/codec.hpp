#pragma once

#include <array>
#include <string>
#include <vector>

#include "worker/base/byte_reader.hpp"
#include "worker/rig/model.hpp"

// Codes a channel's samples from coarse to fine. Each is predicted from neighbours that are already decoded, and only
// the error of that is stored, in whole steps. Every sample is thus within half a step, and smooth motion leaves mostly
// zeros. Dropping keys instead would need times for those that stay, and one spike in a capture costs it several.
namespace sinew::packed {

// Errors of like size compress better together, so the finest levels have a stream each.
inline constexpr size_t k_stream_count = 4;
using Streams = std::array<std::string, k_stream_count>;

// A varying channel's values are coded relative to `origin`. A rotation has three: its modified Rodrigues parameters.
struct Quantiser {
  size_t width = 3;
  std::array<float, 4> origin{};
  float step = 1;
};

// For a baked channel. `error` is the largest in each component, or for a rotation the largest angle in radians about
// each axis.
Quantiser choose_quantiser(const rig::Channel& channel, double error);

// Returns the values that decoding will give.
rig::Planes encode(const rig::Planes& values, const Quantiser& quantiser, Streams& streams);

// Throws InputError.
rig::Planes decode(size_t frame_count, const Quantiser& quantiser, std::span<ByteReader> streams);

}  // namespace sinew::packed
