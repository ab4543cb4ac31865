#include "client/cli/model_files.hpp"

namespace sinew::cli {

int with_model_files(const Arguments& arguments, const ModelWork& work) {
  jobs::Options options = arguments.options;
  std::vector<std::string> named = {arguments.file};
  options.for_each_path([&](const std::string& path) { named.push_back(path); });
  return console::with_files(named, [&](console::SingleFile& file, const std::vector<std::string>& paths) {
    auto next = paths.begin();
    options.for_each_path([&](std::string& path) { path = *++next; });
    for (std::string& path : named) path = os::real_path(path);
    work(file, options, named);
  });
}

}  // namespace sinew::cli
