#pragma once

#include "server/build/engine.hpp"
#include "server/preview/performer.hpp"

namespace sinew::preview {

// Reads a clip's source and its result, and describes them in `sheet`. One that cannot be had is a diagnostic there,
// and has an empty poser. Throws Cancelled.
std::pair<Poser, Poser> stage(build::Engine& engine, const inspector::PreviewRequest::Open& wanted,
                              inspector::Sheet& sheet, const std::stop_token& stop);

}  // namespace sinew::preview
