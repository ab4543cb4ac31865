#pragma once

#include "sinew/v1/playback.pb.h"
#include "worker/scenario/simulation.hpp"

namespace sinew::rpc {

void fill(v1::Outline& outline, const runtime::Program& program);
void fill(v1::Frame::Happening& message, const runtime::Program& program, const scenario::Happening& happening);

// All but its happenings and its pose.
void fill(v1::Frame& frame, const scenario::Simulation& simulation);
void add_joints(v1::Outline& outline, const rig::Skeleton& skeleton);

// Nothing unless the layer has that state.
void add_motions(v1::Frame& frame, const runtime::Status& status, const v1::PlayRequest::Place& place);
void add_pose(v1::Frame& frame, const runtime::Animator& animator);

}  // namespace sinew::rpc
