#include "worker/dsl/session.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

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

std::string text_argument(const Call& call, size_t index) {
  constexpr size_t k_longest_name = 1024;
  const std::string_view text = call[index].text();
  if (text.size() > k_longest_name) {
    throw script::ScriptError::limit(fmt::format("a name or path may be {} bytes long", k_longest_name));
  }
  script::Meter::current().take_memory(2 * text.size());
  return std::string(text);
}

double number_argument(const Call& call, size_t index) {
  const double value = call[index].number();
  if (std::abs(value) <= std::numeric_limits<float>::max()) return value;
  report(call, "out-of-range", fmt::format("{} is not a number that Unity can store", value));
  return 0;
}

double time_argument(const Call& call, size_t index, std::string_view what) {
  const double value = number_argument(call, index);
  if (value < 0) report(call, "out-of-range", fmt::format("{} cannot be negative, and this is {}", what, value));
  return value;
}

int32_t integer_argument(const Call& call, size_t index) {
  const int64_t value = call[index].integer();
  if (std::in_range<int32_t>(value)) return static_cast<int32_t>(value);
  report(call, "out-of-range", fmt::format("{} does not fit in Unity's 32-bit integers", value));
  return 0;
}

controller::Motion to_motion(const Value& clip_or_tree) {
  using Kind = controller::Motion::Kind;
  return {script::type_name(clip_or_tree) == "Clip" ? Kind::clip : Kind::blend_tree, index_of(clip_or_tree)};
}

}  // namespace sinew::dsl
