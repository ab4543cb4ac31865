#include "worker/dsl/session.hpp"

namespace sinew::dsl {

void Session::print(std::string_view line, const Location& location) {
  if (settings.print) return settings.print(line);
  printed_lines.add(line, location, diagnostics);
}

Location origin(const Call& call) {
  constexpr size_t k_bytes_a_part = 512;  // With what the writers need for it.
  Location location = call.machine.location();
  script::Meter::current().take_memory(k_bytes_a_part + location.file.size());
  return location;
}

void report(const Call& call, std::string code, std::string message, std::string hint) {
  session(call).diagnostics.push_back(error(std::move(code), origin(call), std::move(message), std::move(hint)));
}

}  // namespace sinew::dsl
