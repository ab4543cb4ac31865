#pragma once

#include <CLI/CLI.hpp>

#include "worker/jobs/options.hpp"

namespace sinew::cli {

// Adds a flag that sets the option in `options`, which must outlive the parse.
void add_option_flag(CLI::App& app, const jobs::OptionInfo& option, jobs::Options& options);

}  // namespace sinew::cli
