#include "worker/dsl/session.hpp"

#include "worker/base/text.hpp"

namespace sinew::dsl {

void Session::print(std::string_view line, const Location& location) {
  constexpr size_t k_most_notes = 200;
  if (settings.print) return settings.print(line);
  if (++printed_lines > k_most_notes + 1) return;
  const std::string text = printed_lines > k_most_notes ? "(further output is left out)" : shorten(line, 1000);
  diagnostics.push_back({Severity::note, "script-print", location, text});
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
