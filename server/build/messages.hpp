#pragma once

#include "sinew/v1/cache.pb.h"
#include "worker/base/diagnostic.hpp"
#include "worker/jobs/report.hpp"
#include "worker/jobs/requirement.hpp"
#include "worker/scenario/results.hpp"

namespace sinew::build {

// Makes every text valid UTF-8, as Protocol Buffers require.
v1::Diagnostic to_message(const Diagnostic& diagnostic);
v1::ClipReport to_message(const jobs::ClipReport& clip);
v1::ScenarioReport to_message(const scenario::Verdict& verdict);
v1::Coverage to_message(const scenario::Coverage& coverage);
Diagnostic from_message(const v1::Diagnostic& message);

v1::Requirement to_message(const jobs::Requirement& requirement);
jobs::Requirement from_message(const v1::Requirement& message);

}  // namespace sinew::build
