#include "worker/rig/trace.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "worker/base/cancellation.hpp"
#include "worker/rig/pose.hpp"
#include "worker/rig/simd.hpp"
#include "worker/rig/skeleton.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/rig/trace.cpp"
#include <hwy/foreach_target.h>

#include "worker/rig/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::rig::HWY_NAMESPACE {
namespace {

HWY_INLINE Space enter(const Space& parent, const JointBlock& block, size_t at) {
  return parent.child(load(block.translation, at), unit(load(block.rotation, at)), load(block.scale, at));
}

// Lanes past the end hold other frames or nothing, and NaN counts as infinitely far.
HWY_INLINE Floats farther(Floats worst, const Vectors& gap, size_t frames_left) {
  const Floats squared = dot(gap, gap);
  const Floats known = hn::IfThenElse(hn::Eq(squared, squared), squared, splat(INFINITY));
  return hn::Max(worst, hn::IfThenElseZero(hn::FirstN(Tag(), frames_left), known));
}

}  // namespace

void follow_chain(std::span<const JointBlock> chain, std::span<const Vec3> signs, size_t count, Trace& trace,
                  size_t first_frame) {
  for (size_t at = 0; at < count; at += k_lanes) {
    Rotations rotation = broadcast(k_identity);
    Space space = Space::of(broadcast(Vec3(0)), rotation);
    for (size_t i = 0; i < chain.size(); ++i) {
      space = enter(space, chain[i], at);
      rotation = rotation * reflected(load(chain[i].rotation, at), broadcast(signs[i]));
    }
    store(space.origin, trace.positions, first_frame + at);
    store(unit(rotation), trace.rotations, first_frame + at);
  }
}

float compare_blocks(const Skeleton& skeleton, std::span<const JointBlock> a, std::span<const JointBlock> b,
                     size_t count) {
  const std::unique_ptr<Space[]> spaces(new Space[2 * skeleton.size() + 2]);  // NOLINT(*-c-arrays): not zeroed
  spaces[0] = spaces[1] = Space::of(broadcast(Vec3(0)), broadcast(k_identity));
  Floats worst = splat(0);
  for (size_t at = 0; at < count; at += k_lanes) {
    for (size_t joint = 0; joint < skeleton.size(); ++joint) {
      const Space* parents = &spaces[2 * static_cast<size_t>(skeleton[joint].parent + 1)];
      const Space& in_a = spaces[2 * joint + 2] = enter(parents[0], a[joint], at);
      const Space& in_b = spaces[2 * joint + 3] = enter(parents[1], b[joint], at);
      worst = farther(worst, in_a.origin - in_b.origin, count - at);
      if (!skeleton[joint].tip) continue;
      const Vectors tip = broadcast(*skeleton[joint].tip);
      worst = farther(worst, in_a.origin - in_b.origin + in_a.apply(tip) - in_b.apply(tip), count - at);
    }
  }
  return hn::GetLane(hn::MaxOfLanes(Tag(), worst));
}

}  // namespace sinew::rig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::rig {

HWY_EXPORT(follow_chain);
HWY_EXPORT(compare_blocks);

Trace trace_joint(const Skeleton& skeleton, const Clip& clip, int joint) {
  std::vector<int> chain = joints_between(skeleton, k_no_joint, joint);
  chain.push_back(joint);
  const std::vector<Vec3> all_signs = reflection_signs(skeleton, rest_pose(skeleton));
  std::vector<Vec3> signs;
  for (const int link : chain) signs.push_back(all_signs[link]);
  BlockSampler sampler(skeleton, clip, chain);
  Trace trace;
  const auto resize = [&](size_t size) {
    for (std::vector<float>& plane : trace.positions) plane.resize(size);
    for (std::vector<float>& plane : trace.rotations) plane.resize(size);
  };
  resize(padded(clip.frame_count));
  for (size_t first = 0; first < clip.frame_count; first += k_block_frames) {
    const size_t count = std::min(k_block_frames, clip.frame_count - first);
    HWY_DYNAMIC_DISPATCH(follow_chain)(sampler.load(first, count), signs, count, trace, first);
  }
  resize(clip.frame_count);
  return trace;
}

double largest_distance(const Skeleton& skeleton, const Clip& a, const Clip& b, const std::stop_token& stop) {
  std::vector<int> joints(skeleton.size());
  std::iota(joints.begin(), joints.end(), 0);
  BlockSampler first_clip(skeleton, a, joints);
  BlockSampler second_clip(skeleton, b, joints);
  float worst = 0;
  for (size_t first = 0; first < a.frame_count; first += k_block_frames) {
    throw_if_cancelled(stop);
    const size_t count = std::min(k_block_frames, a.frame_count - first);
    worst = std::max(worst, HWY_DYNAMIC_DISPATCH(compare_blocks)(skeleton, first_clip.load(first, count),
                                                                 second_clip.load(first, count), count));
  }
  return std::sqrt(worst);
}

double largest_distance(const Path& a, const Path& b) {
  double worst = 0;
  for (size_t frame = 0; frame < a[0].size(); ++frame) {
    const Vec3 gap = point_at(a, frame) - point_at(b, frame);
    worst = std::max(worst, glm::dot(gap, gap));
  }
  return std::sqrt(worst);
}

double foot_slide(const Path& wanted, const Path& played, double frame_rate, double metre) {
  const double low = *std::ranges::min_element(wanted[1]) + 0.03 * metre;
  const double still = 0.1 * metre / frame_rate;
  double worst = 0;
  bool is_down = false;
  Vec3 at_touchdown(0);
  for (size_t frame = 0; frame < wanted[0].size(); ++frame) {
    const Vec3 foot = point_at(wanted, frame);
    const Vec3 step = foot - point_at(wanted, frame > 0 ? frame - 1 : wanted[0].size() - 1);
    if (foot.y > low && glm::dot(step, step) > still * still) {
      is_down = false;
      continue;
    }
    const Vec3 gap = (point_at(played, frame) - foot) * Vec3(1, 0, 1);
    if (!std::exchange(is_down, true)) at_touchdown = gap;
    worst = std::max(worst, glm::dot(gap - at_touchdown, gap - at_touchdown));
  }
  return std::sqrt(worst);
}

}  // namespace sinew::rig
#endif
