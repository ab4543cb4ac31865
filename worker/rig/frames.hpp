#pragma once

#include <functional>
#include <set>
#include <span>

#include "worker/rig/pose.hpp"

// A clip is *baked* if each of its channels has either one key, or one on every frame, and none is cubic.
namespace sinew::rig {

// Gives times to channels that were filled with one value, or one a frame, and leaves one key in those that are
// constant.
void finish_baking(Clip& clip);

// Samples the span from `start` to `end` seconds onto the frames of `into`, replacing its tracks.
void bake_span(const Clip& source, double start, double end, Clip& into);

// Without its tracks.
Clip timing_of(const Clip& clip);

// Of a baked clip.
LocalPose pose_at_frame(const Skeleton& skeleton, const Clip& clip, size_t frame);

// Replaces the clip's joint tracks with these poses. What stays at rest throughout gets no keys.
void bake_poses(const Skeleton& skeleton, const std::function<LocalPose(size_t frame)>& pose_of, Clip& clip);

// Of a baked clip, which cubic interpolation makes an ordinary one. Stepped channels stay so.
void set_interpolation(Clip& clip, Interpolation interpolation);

// Flips keys so that each quaternion is nearest the one before, for players that interpolate component by component.
void keep_one_hemisphere(std::span<std::vector<float>, 4> rotations);

// Makes a clip's name differ from those `taken`, by a number, and takes it.
std::string take_name(const std::string& wanted, std::set<std::string>& taken);

}  // namespace sinew::rig
