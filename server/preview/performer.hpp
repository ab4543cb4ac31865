#pragma once

#include <functional>

#include "sinew/inspector/preview.pb.h"
#include "worker/jobs/clip_plan.hpp"
#include "worker/runtime/program.hpp"

// One side of a preview. Everything here throws InputError.
namespace sinew::preview {

// Gives the pose at a time in seconds, from 0 to the clip's length.
using Poser = std::function<void(double time, v1::Frame& frame)>;

// The asset was read with its appearance, which this takes.
void fill(inspector::Figure& figure, jobs::Asset& asset, const jobs::Options& options);

// A range of a take as it is in its file, or without one the rest pose.
Poser perform_take(jobs::Asset& asset, const jobs::ClipPlan* plan, inspector::Performer& performer);

// The only state of a program, as an Animator plays it.
Poser perform_program(std::shared_ptr<const runtime::Program> program, inspector::Performer& performer);

}  // namespace sinew::preview
