#include "worker/base/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <new>
#include <numeric>
#include <vector>

namespace sinew {
namespace {

constexpr char32_t k_replacement = 0xFFFD;

const utf8proc_uint8_t* bytes(std::string_view text) { return reinterpret_cast<const utf8proc_uint8_t*>(text.data()); }

// Insertions, deletions, substitutions and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    std::swap(before, previous);
    std::swap(previous, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row[b.size()];
}

}  // namespace

char32_t next_character(std::string_view text, size_t& position) {
  if (static_cast<unsigned char>(text[position]) < 0x80) return static_cast<char32_t>(text[position++]);
  utf8proc_int32_t character = 0;
  const auto length =
      utf8proc_iterate(bytes(text) + position, static_cast<utf8proc_ssize_t>(text.size() - position), &character);
  position += length > 0 ? static_cast<size_t>(length) : 1;
  return length > 0 ? static_cast<char32_t>(character) : k_replacement;
}

void append_character(std::string& text, char32_t character) {
  std::array<utf8proc_uint8_t, 4> encoded{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), encoded.data());
  text.append(encoded.begin(), encoded.begin() + length);
}

size_t character_count(std::string_view text) {
  size_t count = 0;
  for (size_t position = 0; position < text.size(); ++count) next_character(text, position);
  return count;
}

size_t byte_offset(std::string_view text, size_t character_index) {
  size_t position = 0;
  for (; position < text.size() && character_index > 0; --character_index) next_character(text, position);
  return position;
}

size_t find_invalid_utf8(std::string_view text) {
  for (size_t position = 0; position < text.size();) {
    const size_t start = position;
    if (next_character(text, position) == k_replacement && position == start + 1) return start;
  }
  return std::string_view::npos;
}

std::string valid_utf8(std::string_view text) {
  if (find_invalid_utf8(text) == std::string_view::npos) return std::string(text);
  std::string out;
  for (size_t position = 0; position < text.size();) append_character(out, next_character(text, position));
  return out;
}

std::string printable(std::string_view text) {
  std::string out;
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    const bool is_control = character < 0x20 || (character >= 0x7F && character < 0xA0);
    append_character(out, is_control ? U' ' : character);
  }
  return out;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  for (size_t position = 0; position < text.size();) {
    width += static_cast<size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(next_character(text, position))));
  }
  return width;
}

std::string fold_name(std::string_view name) {
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; })) return ascii_lower(name);
  const std::string valid = valid_utf8(name);
  utf8proc_uint8_t* folded = nullptr;
  const auto length = utf8proc_map(bytes(valid), static_cast<utf8proc_ssize_t>(valid.size()), &folded,
                                   static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  if (length < 0) throw std::bad_alloc();
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, &std::free);
  return {folded, folded + length};
}

std::string ascii_lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::string shorten(std::string_view text, size_t limit) {
  const size_t end = byte_offset(text, limit);
  return valid_utf8(text.substr(0, end)) + (end < text.size() ? "..." : "");
}

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + separator.size(), text.size()));
  return part;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view k_spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(k_spaces), text.size()));
  return text.substr(0, text.find_last_not_of(k_spaces) + 1);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [stop, fault] = fast_float::from_chars(text.begin(), text.end(), value);
  if (fault != std::errc() || stop != text.end() || !(std::abs(value) <= k_largest_number)) return std::nullopt;
  return value;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string out;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) out += separator;
    out += parts[i];
  }
  return out;
}

std::string list_some(const std::vector<std::string>& items, size_t most) {
  const std::string listed = join(std::span(items).first(std::min(items.size(), most)), ", ");
  return items.size() > most ? fmt::format("{}, and {} more", listed, items.size() - most) : listed;
}

std::string did_you_mean(std::string_view word, std::span<const std::string> candidates) {
  constexpr size_t k_longest_word = 100;
  if (word.size() > k_longest_word) return {};
  const std::string lower = ascii_lower(word);
  size_t best_distance = std::max<size_t>(1, word.size() / 3) + 1;
  const std::string* best = nullptr;
  for (const std::string& candidate : candidates) {
    if (candidate == word || candidate.size() > 2 * k_longest_word) continue;
    if (const size_t distance = edit_distance(lower, ascii_lower(candidate)); distance < best_distance) {
      best_distance = distance;
      best = &candidate;
    }
  }
  return best != nullptr ? fmt::format("did you mean `{}`?", *best) : std::string();
}

}  // namespace sinew
