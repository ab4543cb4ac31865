#include "worker/controller/field.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace sinew::controller {

const Field& Field::operator[](std::string_view name) const {
  static const Field k_absent;
  const auto entry = std::ranges::find(children, name, &Field::key);
  return entry == children.end() ? k_absent : *entry;
}

Field* Field::find(std::string_view name) {
  const auto entry = std::ranges::find(children, name, &Field::key);
  return entry == children.end() ? nullptr : &*entry;
}

bool Field::has(std::string_view name) const {
  return std::ranges::find(children, name, &Field::key) != children.end();
}

Field& Field::set(std::string_view name, Field value) {
  value.key = name;
  Field* known = find(name);
  return known != nullptr ? *known = std::move(value) : children.emplace_back(std::move(value));
}

bool Field::operator==(const Field& other) const {
  return kind == other.kind && text == other.text &&
         std::ranges::equal(children, other.children,
                            [](const Field& a, const Field& b) { return a.key == b.key && a == b; });
}

std::string stored_number(double value) {
  const auto single = static_cast<float>(value);
  if (!std::isfinite(single)) return std::isnan(single) ? "NaN" : (single < 0 ? "-Infinity" : "Infinity");
  const bool is_ordinary = single == 0 || (std::abs(single) >= 1e-9F && std::abs(single) < 1e15F);
  std::array<char, 32> digits{};
  const auto format = is_ordinary ? std::chars_format::fixed : std::chars_format::scientific;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), single, format).ptr};
}

std::optional<double> parse_stored_number(std::string_view text) {
  double value = 0;
  const auto [stop, fault] = fast_float::from_chars(text.begin(), text.end(), value);
  return fault == std::errc() && stop == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace sinew::controller
