#pragma once

#include "sinew/v1/types.pb.h"
#include "worker/base/diagnostic.hpp"
#include "worker/jobs/report.hpp"

namespace sinew::build {

// Makes every text valid UTF-8, as Protocol Buffers require.
v1::Diagnostic to_message(const Diagnostic& diagnostic);
v1::ClipReport to_message(const jobs::ClipReport& clip);
Diagnostic from_message(const v1::Diagnostic& message);

}  // namespace sinew::build
