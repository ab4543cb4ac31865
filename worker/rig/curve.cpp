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
struct Component {
  float* samples;  // Also has room for one before the first.
  float* values;   // The samples, rounded.
  float* slopes;
};

struct Frames {
  size_t count;
  float seconds_a_frame;
  float tolerance;
  Interpolation interpolation;
  std::span<const Component> components;
  float* reach;  // The length of the longest short segment from here that fits.
};

// The curve between two keys, as a polynomial in u from 0 to 1.
struct Segment {
  Floats c0, c1, c2, c3;
};

HWY_INLINE Segment segment(Interpolation kind, Floats from, Floats from_slope, Floats to, Floats to_slope,
                           float seconds) {
  const Floats rise = to - from;
  if (kind != Interpolation::cubic) return {from, kind == Interpolation::linear ? rise : splat(0), splat(0), splat(0)};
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

void make_candidate_keys(const Component& own, size_t count, float frame_rate) {
  // Extending the line at both ends turns the central difference into a one-sided one there.
  const size_t last = count - 1;
  const size_t inner = std::min<size_t>(1, last);
  own.samples[-1] = 2 * own.samples[0] - own.samples[inner];
  own.samples[last + 1] = 2 * own.samples[last] - own.samples[last - inner];
  for (size_t i = 0; i < count; i += k_lanes) {
    const Floats slope = (load(own.samples + i + 1) - load(own.samples + i - 1)) * splat(frame_rate / 2);
    store(round_to(load(own.samples + i), k_value_decimals), own.values + i);
    store(round_to(slope, k_slope_decimals), own.slopes + i);
  }
}

void try_short_segments(const Frames& frames) {
  for (size_t i = 0; i < frames.count; i += k_lanes) {
    const Floats frames_left = splat(static_cast<float>(frames.count - 1 - i)) - hn::Iota(Tag(), 0);
    Floats reach = splat(1);
    HWY_UNROLL(8)
    for (size_t length = 2; length <= k_short_segment; ++length) {
      const auto span = static_cast<float>(length);
      Floats worst = splat(0);
      for (const auto& [samples, values, slopes] : frames.components) {
        const Segment s = segment(frames.interpolation, load(values + i), load(slopes + i), load(values + i + length),
                                  load(slopes + i + length), span * frames.seconds_a_frame);
        HWY_UNROLL(8)
        for (size_t step = 1; step < length; ++step) {
          worst = hn::Max(worst, error_at(s, splat(static_cast<float>(step) / span), load(samples + i + step)));
        }
      }
      const Flags fits = hn::And(hn::Le(worst, splat(frames.tolerance)), hn::Le(splat(span), frames_left));
      reach = hn::IfThenElse(fits, splat(span), reach);
    }
    store(reach, frames.reach + i);
  }
}

HWY_INLINE bool fits(const Frames& frames, size_t start, size_t length) {
  const auto span = static_cast<float>(length);
  const Floats u_a_frame = splat(1 / span);
  for (const auto& [samples, values, slopes] : frames.components) {
    const Segment s =
        segment(frames.interpolation, splat(values[start]), splat(slopes[start]), splat(values[start + length]),
                splat(slopes[start + length]), span * frames.seconds_a_frame);
    for (size_t step = 1; step < length; step += k_lanes) {
      const Floats steps = splat(static_cast<float>(step)) + hn::Iota(Tag(), 0);
      const Floats error = error_at(s, steps * u_a_frame, load(samples + start + step));
      if (!hn::AllFalse(Tag(), hn::And(hn::Gt(error, splat(frames.tolerance)), hn::Lt(steps, splat(span)))))
        return false;
    }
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

size_t choose_keys(std::span<const std::vector<float>> samples, const Reduction& reduction, std::vector<float>& scratch,
                   FrameKey* keys) {
  const size_t frame_count = samples[0].size();
  const size_t stride = padded(frame_count) + 2 * k_most_lanes;
  scratch.resize((3 * samples.size() + 1) * stride);
  std::array<Component, 4> components{};
  for (size_t c = 0; c < samples.size(); ++c) {
    float* first = scratch.data() + (3 * c + 1) * stride;
    components[c] = {first, first + stride, first + 2 * stride};
    std::ranges::copy(samples[c], first);
    make_candidate_keys(components[c], frame_count, reduction.frame_rate);
  }
  const Frames frames{frame_count,
                      1 / reduction.frame_rate,
                      reduction.tolerance,
                      reduction.interpolation,
                      std::span(components).first(samples.size()),
                      scratch.data()};

  size_t count = 0;
  const auto keep = [&](size_t i) {
    for (const Component& own : frames.components)
      keys[count++] = {static_cast<uint32_t>(i), own.values[i], own.slopes[i]};
  };
  const size_t last = frames.count - 1;
  if (frames.tolerance <= 0) {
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

// Each store runs past its segment, and the next segment overwrites that.
void evaluate_keys(std::span<const FrameKey> keys, const Reduction& reduction, float* out) {
  const float seconds_a_frame = 1 / reduction.frame_rate;
  for (size_t k = 0; k + 1 < keys.size(); ++k) {
    const FrameKey& from = keys[k];
    const FrameKey& to = keys[k + 1];
    const auto span = static_cast<float>(to.frame - from.frame);
    const Segment s = segment(reduction.interpolation, splat(from.value), splat(from.slope), splat(to.value),
                              splat(to.slope), span * seconds_a_frame);
    for (uint32_t frame = from.frame; frame < to.frame; frame += k_lanes) {
      const Floats u = (splat(static_cast<float>(frame - from.frame)) + hn::Iota(Tag(), 0)) * splat(1 / span);
      store(((s.c3 * u + s.c2) * u + s.c1) * u + s.c0, out + frame);
    }
  }
  out[keys.back().frame] = keys.back().value;
}

}  // namespace sinew::rig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::rig {

HWY_EXPORT(choose_keys);
HWY_EXPORT(evaluate_keys);

std::span<const FrameKey> CurveReducer::reduce(std::span<const std::vector<float>> components,
                                               const Reduction& reduction) {
  if (components[0].empty()) return {};
  m_keys.resize(components.size() * components[0].size());
  m_reduction = reduction;
  m_key_count = HWY_DYNAMIC_DISPATCH(choose_keys)(components, reduction, m_scratch, m_keys.data());
  return {m_keys.data(), m_key_count};
}

void CurveReducer::play(std::vector<float>& samples) {
  HWY_DYNAMIC_DISPATCH(evaluate_keys)({m_keys.data(), m_key_count}, m_reduction, m_scratch.data());
  std::copy_n(m_scratch.begin(), samples.size(), samples.begin());
}

}  // namespace sinew::rig
#endif
