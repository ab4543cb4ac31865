#pragma once

#include "client/cli/commands.hpp"
#include "client/console/console.hpp"

namespace sinew::cli {

// As console::with_file, for a model and the files that its options name. `work` gets those options with paths as a job
// has them, and the real paths of all those files.
using ModelWork =
    std::function<void(console::SingleFile& file, jobs::Options& options, const std::vector<std::string>& inputs)>;
int with_model_files(const Arguments& arguments, const ModelWork& work);

}  // namespace sinew::cli
