#pragma once

#include "worker/script/value.hpp"

namespace sinew::script {

// Printing and comparing recurse, so they refuse values nested deeper than this.
inline constexpr size_t k_deepest_value = 256;
void check_depth(size_t depth);

enum class Style : uint8_t { display, debug, json };  // `debug` quotes strings and shows the unit value.

void append_value(Text& out, const Value& value, Style style = Style::display);
Value to_text(const Value& value, Style style = Style::display);

}  // namespace sinew::script
