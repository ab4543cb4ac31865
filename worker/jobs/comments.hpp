#pragma once

#include "worker/base/diagnostic.hpp"
#include "worker/jobs/options.hpp"

// Settings in a model's comments: lines of the form `Key=Value, Key=Value`, among any other text. A line that is
// plainly a setting but is wrong throws InputError, naming `path`.
namespace sinew::jobs {

// The lines that have a Name, and a Start or an End, as entries of `clips`. Unknown keys are a warning, since comments
// often serve other programs too.
Records clips_in_comment(std::string_view comment, const std::string& path, Diagnostics& warnings);

// Every line of that form.
std::vector<Fields> settings_in_comment(std::string_view comment);

// Null if there is no such key.
const std::string* find_field(const Fields& fields, std::string_view key);

}  // namespace sinew::jobs
