#include <zstd.h>

#include <algorithm>
#include <glm/trigonometric.hpp>
#include <memory>
#include <stdexcept>

#include "worker/base/cancellation.hpp"
#include "worker/formats/packed/clip.hpp"
#include "worker/formats/packed/codec.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/trace.hpp"

namespace sinew::packed {
namespace {

void put_count(std::string& out, size_t count) { append_bytes(out, static_cast<uint32_t>(count)); }
void put_byte(std::string& out, auto value) { append_bytes(out, static_cast<uint8_t>(value)); }

void put_floats(std::string& out, std::initializer_list<double> numbers) {
  for (const double number : numbers) append_bytes(out, static_cast<float>(number));
}

void put_text(std::string& out, std::string_view text) {
  put_count(out, text.size());
  out += text;
}

void put_skeleton(std::string& out, const rig::Skeleton& skeleton) {
  put_count(out, skeleton.size());
  for (const rig::Joint& joint : skeleton) {
    const auto& [t, q, s] = joint.rest;
    const rig::Vec3 tip = joint.tip.value_or(rig::Vec3(0));
    put_text(out, joint.name);
    put_count(out, static_cast<uint32_t>(joint.parent + 1));
    put_floats(out, {t.x, t.y, t.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z, tip.x, tip.y, tip.z});
  }
}

void put_settings(std::string& out, const rig::Clip& clip, const Packing& packing) {
  put_text(out, clip.name);
  put_count(out, clip.frame_count);
  append_bytes(out, clip.frame_rate);
  put_byte(out, packing.is_in_metres);
  put_byte(out, packing.interpolation);
  put_byte(out, clip.playback.wrap);
  put_byte(out, clip.playback.is_additive);
  put_byte(out, clip.playback.has_root_joint);
  put_floats(out, {clip.playback.cycle_offset});
  put_count(out, clip.events.size());
  for (const rig::Event& event : clip.events) {
    put_floats(out, {event.time, event.number});
    append_bytes(out, event.integer);
    put_text(out, event.function);
    put_text(out, event.text);
  }
}

struct Attempt {
  std::string channels;
  Streams streams;
  rig::Clip decoded;

  rig::Channel add(const rig::Channel& channel, double error) {
    put_byte(channels, !channel.has_keys()
                           ? 0
                           : (!channel.varies() ? 1 : (channel.interpolation == rig::Interpolation::step ? 3 : 2)));
    if (!channel.has_keys()) return {};
    if (!channel.varies()) {
      for (size_t c = 0; c < channel.width(); ++c) append_bytes(channels, channel.values[c][0]);
      return channel;
    }
    const Quantiser quantiser = choose_quantiser(channel, error);
    for (size_t c = 0; c < quantiser.width; ++c) append_bytes(channels, quantiser.origin[c]);
    append_bytes(channels, quantiser.step);
    return {channel.times, channel.interpolation, encode(channel.values, quantiser, streams)};
  }
};

// Each channel may move the joints below it by `length`. A joint with little below it is held to the angle instead.
Attempt quantise(const rig::Skeleton& skeleton, const rig::Clip& clip, const std::vector<rig::Leverage>& leverage,
                 double length, const rig::Tolerance& tolerance) {
  Attempt attempt{.decoded = rig::timing_of(clip)};
  put_count(attempt.channels, clip.tracks.size());
  for (const auto& [joint, translation, rotation, scale] : clip.tracks) {
    const rig::Leverage& own = leverage[joint];
    const double radians = std::min(glm::radians(tolerance.degrees) / 2, length / std::max(own.reach, 1e-12));
    put_count(attempt.channels, joint);
    attempt.decoded.tracks.push_back({joint, attempt.add(translation, length / own.parent_scale),
                                      attempt.add(rotation, radians), attempt.add(scale, radians * own.own_scale)});
  }
  put_count(attempt.channels, clip.shapes.size());
  for (const auto& [joint, shape, weight] : clip.shapes) {
    put_count(attempt.channels, joint);
    put_text(attempt.channels, skeleton[joint].blend_shapes[shape]);
    attempt.decoded.shapes.push_back({joint, shape, attempt.add(weight, rig::weight_tolerance(tolerance))});
  }
  return attempt;
}

void write_section(std::string_view bytes, ByteSink& sink) {
  constexpr int k_level = 15;
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), &ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, k_level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  std::string out;
  put_text(out, std::string_view(packed).substr(0, size));
  sink.write(out);
}

}  // namespace

// Errors seldom all add up, so the coarsest steps that keep the bound are found by measuring.
rig::Clip write(const rig::Skeleton& skeleton, const rig::Clip& clip, const Packing& packing, ByteSink& sink,
                const std::stop_token& stop) {
  constexpr int k_rounds = 4;
  constexpr int k_most_rounds = 24;
  const double bound = packing.tolerance.millimetres * packing.metre / 1000;
  const std::vector<rig::Leverage> leverage = rig::leverage_of(skeleton, clip);
  std::optional<Attempt> best;
  double best_length = 0;
  double length = 0.4 * bound;
  for (int round = 1; round <= k_rounds || !best; ++round) {
    throw_if_cancelled(stop);
    Attempt attempt = quantise(skeleton, clip, leverage, length, packing.tolerance);
    const double error = rig::largest_distance(skeleton, clip, attempt.decoded, stop);
    if (bound == 0 || error == 0 || round == k_most_rounds) {
      best = std::move(attempt);
      break;
    }
    if (error <= bound && length > best_length) {
      best = std::move(attempt);
      best_length = length;
    }
    if (best && error <= bound && error > 0.9 * bound) break;
    length *= std::clamp(0.96 * bound / error, 0.1, 2.0);
  }

  std::string header(k_magic);
  append_bytes(header, k_version);
  sink.write(header);
  std::string description;
  put_skeleton(description, skeleton);
  put_settings(description, clip, packing);
  write_section(description + best->channels, sink);
  for (const std::string& stream : best->streams) write_section(stream, sink);
  return std::move(best->decoded);
}

}  // namespace sinew::packed
