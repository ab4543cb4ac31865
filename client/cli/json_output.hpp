#pragma once

#include <string>

#include "sinew/v1/build.pb.h"

// The JSON of the project commands, as schema/events.schema.json describes it. Each result ends in a line break.
namespace sinew::cli {

// No lines for an event that has none. Only the last line carries the cursor, so that a reader which resumes from the
// last cursor it saw misses nothing.
std::string json_lines(const v1::Event& event);

// `status` is null if no daemon is running.
std::string status_json(const v1::Status* status, const std::string& address, const std::string& log);
std::string diagnostic_json(const v1::Diagnostic& message);
std::string coverage_json(const v1::Coverage& coverage);
std::string test_summary_json(size_t passed, size_t failed, double seconds);
std::string clips_json(const std::vector<v1::ClipReport>& clips);
std::string explanation_json(const v1::Explanation& explanation);

}  // namespace sinew::cli
