#include <exception>
#include <string>

#include "client/console/console.hpp"

int main(int argc, char** argv) try {
  constexpr std::string_view k_usage =
      "Usage: aac-dump SCRIPT\nPrints the script's controller as Animator As Crab's JSON.\n";
  const std::string argument = argc == 2 ? argv[1] : "";
  if (argument == "--help" || argument == "-h") {
    sinew::console::print(k_usage);
    return sinew::console::k_success;
  }
  if (!argument.empty()) return sinew::console::dump(argument);
  sinew::console::print_error(k_usage);
  return sinew::console::k_usage_error;
} catch (const std::exception& fault) {
  sinew::console::print_error(std::string("aac-dump: ") + fault.what() + "\n");
  return sinew::console::k_input_error;
}
