#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sinew::controller {

// Data as Unity serialises it. Scalars stay text and entries stay in order, so whatever Sinew does not know is written
// back as it was.
struct Field {
  enum class Kind : uint8_t { scalar, list, map };

  Kind kind = Kind::scalar;
  bool is_flow = false;
  uint32_t line = 0;  // 0 unless it was read from a file.
  std::string key;    // If its parent is a map.
  std::string text;
  std::vector<Field> children;

  // An empty scalar if there is no such entry.
  const Field& operator[](std::string_view name) const;
  Field* find(std::string_view name);
  bool has(std::string_view name) const;

  // Replaces a map's entry where it is, or else adds one.
  Field& set(std::string_view name, Field value);
  Field& set(std::string_view name, std::string scalar) { return set(name, Field{.text = std::move(scalar)}); }

  // Of the content, without the field's own key.
  bool operator==(const Field& other) const;
};

// In single precision, with the fewest digits that read back the same.
std::string stored_number(double value);

// Also takes `Infinity`, `NaN` and the tiny numbers that carry an integer's bits.
std::optional<double> parse_stored_number(std::string_view text);

}  // namespace sinew::controller
