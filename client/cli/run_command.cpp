#include "client/cli/commands.hpp"
#include "client/console/console.hpp"
#include "worker/dsl/evaluate.hpp"

namespace sinew::cli {

int run(const Arguments& arguments) {
  return console::with_file(arguments.file, [](console::SingleFile& file) {
    const auto print = [](std::string_view line) {
      console::print(line);
      console::print("\n");
    };
    file.diagnostics = dsl::evaluate(file.sources, file.path, {.print = print}).diagnostics;
  });
}

}  // namespace sinew::cli
