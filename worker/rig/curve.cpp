// Key reduction is greedy: from each key, the next is the farthest frame found whose segment keeps the error bound.
//
// In lively motion most segments are a few frames long, too short to fill a vector. So the short segments from every
// frame are tried beforehand with one start frame a lane, and only longer ones are searched for, one sample a lane.
// Merging segments pairwise from the bottom up would vectorise more simply, but ties keys to powers of two.
#include "worker/rig/curve.hpp"

#include <algorithm>

#include "worker/rig/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/rig/curve.cpp"
#include <hwy/foreach_target.h>

#include "worker/rig/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::rig::HWY_NAMESPACE {
namespace {

constexpr size_t k_short_segment = 8;

// One value a frame in each array, with room for a vector and a short segment after the last.
struct Frames {
  size_t count;
  float seconds_a_frame;
  float tolerance;
  float* samples;  // Also has room for one before the first.
  float* values;   // The samples, rounded.
  float* slopes;
  float* reach;  // The length of the longest short segment from here that fits.
};

// The Hermite curve between two keys, as a polynomial in u from 0 to 1.
struct Segment {
  Floats c0, c1, c2, c3;
};

HWY_INLINE Segment segment(Floats from, Floats from_slope, Floats to, Floats to_slope, float seconds) {
  const Floats rise = to - from;
  const Floats leaving = from_slope * splat(seconds);
  const Floats cubic = leaving + to_slope * splat(seconds) - rise - rise;
  return {from, leaving, rise - leaving - cubic, cubic};
}

HWY_INLINE Floats error_at(const Segment& s, Floats u, Floats sample) {
  return hn::Abs(((s.c3 * u + s.c2) * u + s.c1) * u + (s.c0 - sample));
}

HWY_INLINE Floats round_to(Floats value, int decimals) {
  float scale = 1;
  for (int i = 0; i < decimals; ++i) scale *= 10;
  return hn::Round(value * splat(scale)) / splat(scale);
}

void make_candidate_keys(const Frames& frames, float frame_rate) {
  // Extending the line at both ends turns the central difference into a one-sided one there.
  const size_t last = frames.count - 1;
  const size_t inner = std::min<size_t>(1, last);
  frames.samples[-1] = 2 * frames.samples[0] - frames.samples[inner];
  frames.samples[last + 1] = 2 * frames.samples[last] - frames.samples[last - inner];
  for (size_t i = 0; i < frames.count; i += k_lanes) {
    const Floats slope = (load(frames.samples + i + 1) - load(frames.samples + i - 1)) * splat(frame_rate / 2);
    store(round_to(load(frames.samples + i), k_value_decimals), frames.values + i);
    store(round_to(slope, k_slope_decimals), frames.slopes + i);
  }
}

void try_short_segments(const Frames& frames) {
  for (size_t i = 0; i < frames.count; i += k_lanes) {
    const Floats frames_left = splat(static_cast<float>(frames.count - 1 - i)) - hn::Iota(Tag(), 0);
    Floats reach = splat(1);
    HWY_UNROLL(8)
    for (size_t length = 2; length <= k_short_segment; ++length) {
      const auto span = static_cast<float>(length);
      const Segment s = segment(load(frames.values + i), load(frames.slopes + i), load(frames.values + i + length),
                                load(frames.slopes + i + length), span * frames.seconds_a_frame);
      Floats worst = splat(0);
      HWY_UNROLL(8)
      for (size_t step = 1; step < length; ++step) {
        worst = hn::Max(worst, error_at(s, splat(static_cast<float>(step) / span), load(frames.samples + i + step)));
      }
      const Flags fits = hn::And(hn::Le(worst, splat(frames.tolerance)), hn::Le(splat(span), frames_left));
      reach = hn::IfThenElse(fits, splat(span), reach);
    }
    store(reach, frames.reach + i);
  }
}

HWY_INLINE bool fits(const Frames& frames, size_t start, size_t length) {
  const auto span = static_cast<float>(length);
  const Segment s =
      segment(splat(frames.values[start]), splat(frames.slopes[start]), splat(frames.values[start + length]),
              splat(frames.slopes[start + length]), span * frames.seconds_a_frame);
  const Floats u_a_frame = splat(1 / span);
  for (size_t step = 1; step < length; step += k_lanes) {
    const Floats steps = splat(static_cast<float>(step)) + hn::Iota(Tag(), 0);
    const Floats error = error_at(s, steps * u_a_frame, load(frames.samples + start + step));
    if (!hn::AllFalse(Tag(), hn::And(hn::Gt(error, splat(frames.tolerance)), hn::Lt(steps, splat(span))))) return false;
  }
  return true;
}

// Doubles a length that fits until one does not, then bisects, so a curve takes O(n log n) time at worst.
size_t extend(const Frames& frames, size_t start, size_t fitting) {
  const size_t longest = frames.count - 1 - start;
  size_t failing = longest + 1;
  while (fitting + 1 < failing) {
    const size_t length = failing > longest ? std::min(2 * fitting, longest) : (fitting + failing) / 2;
    (fits(frames, start, length) ? fitting : failing) = length;
  }
  return fitting;
}

}  // namespace

size_t choose_keys(std::span<const float> samples, float frame_rate, float tolerance, std::vector<float>& scratch,
                   FrameKey* keys) {
  const size_t stride = padded(samples.size()) + 2 * k_most_lanes;
  scratch.resize(k_most_lanes + 4 * stride);
  float* first = scratch.data() + k_most_lanes;
  const Frames frames{samples.size(), 1 / frame_rate,     tolerance,         first,
                      first + stride, first + 2 * stride, first + 3 * stride};
  std::ranges::copy(samples, frames.samples);
  make_candidate_keys(frames, frame_rate);

  size_t count = 0;
  const auto keep = [&](size_t i) { keys[count++] = {static_cast<uint32_t>(i), frames.values[i], frames.slopes[i]}; };
  const size_t last = frames.count - 1;
  if (tolerance <= 0) {
    for (size_t i = 0; i < last; ++i) keep(i);
  } else if (last > 0 && fits(frames, 0, last)) {
    keep(0);
  } else {
    try_short_segments(frames);
    for (size_t i = 0; i < last;) {
      keep(i);
      const auto reach = static_cast<size_t>(static_cast<int>(frames.reach[i]));
      i += reach < k_short_segment ? reach : extend(frames, i, reach);
    }
  }
  keep(last);
  return count;
}

}  // namespace sinew::rig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::rig {

HWY_EXPORT(choose_keys);

std::span<const FrameKey> CurveReducer::reduce(std::span<const float> samples, float frame_rate, float tolerance) {
  if (samples.empty()) return {};
  m_keys.resize(samples.size());
  return {m_keys.data(), HWY_DYNAMIC_DISPATCH(choose_keys)(samples, frame_rate, tolerance, m_scratch, m_keys.data())};
}

}  // namespace sinew::rig
#endif
