#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// UTF-8 text. Every function accepts invalid input, reading each bad byte as U+FFFD.
namespace sinew {

// Decodes the character at `position`, which must be inside `text`, and moves past it.
char32_t next_character(std::string_view text, size_t& position);
void append_character(std::string& text, char32_t character);

size_t character_count(std::string_view text);

// Where the character with this index starts; the text's size if there are fewer.
size_t byte_offset(std::string_view text, size_t character_index);

// The offset of the first byte that is not valid UTF-8, or npos.
size_t find_invalid_utf8(std::string_view text);
std::string valid_utf8(std::string_view text);

// Valid UTF-8 on one line: each control character becomes a space.
std::string printable(std::string_view text);

// In terminal cells.
size_t display_width(std::string_view text);

// Equal for names that Windows or macOS take for the same file: ignores letter case and how accents are composed.
std::string fold_name(std::string_view name);

std::string ascii_lower(std::string_view text);

// At most `limit` characters, with an ellipsis if some were dropped. For quoting input in a message.
std::string shorten(std::string_view text, size_t limit = 60);

// Removes the text up to and including the first separator, or all of it, and returns what came before the separator.
std::string_view take_until(std::string_view& text, std::string_view separator);

// Without the spaces, tabs and line ends around it.
std::string_view trim(std::string_view text);

// Beyond any length or angle, and small enough for its square to be a float.
inline constexpr double k_largest_number = 1e12;

// Nothing unless the whole text is a decimal number, no larger than k_largest_number.
std::optional<double> parse_number(std::string_view text);

std::string join(std::span<const std::string> parts, std::string_view separator);

// The first `most`, with commas between, and how many more there are.
std::string list_some(const std::vector<std::string>& items, size_t most);

// "did you mean `x`?" for the candidate that `word` is most likely a typo of; empty if none is close.
std::string did_you_mean(std::string_view word, std::span<const std::string> candidates);

}  // namespace sinew
