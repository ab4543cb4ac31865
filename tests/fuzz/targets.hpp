#pragma once

#include <string>
#include <string_view>

// Gives any bytes to a parser, and what it makes of them to all that would use it next. A fault in the input is fine.
// Any other exception escapes.
namespace sinew::fuzz {

// A packed clip's sections are checksummed, so its input is those sections unpacked, with this between them.
inline constexpr std::string_view k_section_break = "<section>";

// True if the input was accepted.
bool feed(std::string_view target, const std::string& bytes);

}  // namespace sinew::fuzz
