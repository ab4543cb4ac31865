#pragma once

#include "sinew/inspector/preview.pb.h"
#include "worker/controller/clip.hpp"
#include "worker/rig/model.hpp"

// A clip's keys and events, as its file holds them.
namespace sinew::preview {

void add_curves(inspector::Sheet& sheet, const controller::Clip& clip);
void add_curves(inspector::Sheet& sheet, const rig::Skeleton& skeleton, const rig::Clip& clip);

}  // namespace sinew::preview
