#pragma once

#include <span>

#include "worker/script/value.hpp"

// `container[key]`. A negative index counts from the end. All throw ScriptError for a key that does not fit.
namespace sinew::script {

// Null if the element is not stored as a value: a string's character, or a map's missing entry.
const Value* find_element(const Value& container, const Value& key);

// As above, for changing the element. Adds a map's missing entry.
Value* edit_element(Value& container, const Value& key);

Value get_element(const Value& container, const Value& key);
void set_element(Value& container, const Value& key, Value element);

struct Slice {
  size_t start;
  size_t count;
};

// The part of `size` elements that a start and a count, or a range, select. Clamped, never an error.
Slice clamp_slice(int64_t start, int64_t count, size_t size);
Slice clamp_slice(const Range& range, size_t size);

// As above, from a call's arguments: a range, or a start and perhaps a count.
Slice select_slice(std::span<const Value> selection, size_t size);

// `slice` counts characters. Costs operations in proportion to the text.
std::string_view slice_text(std::string_view text, Slice slice);
size_t text_length(std::string_view text);

// An empty `old_part` is found around every character.
Value replace_text(std::string_view text, std::string_view old_part, std::string_view new_part);

// The bits of an integer that an index, a range, or a start and a count select.
Slice select_bits(std::span<const Value> selection);
int64_t get_bits(int64_t value, Slice bits);
int64_t set_bits(int64_t value, Slice bits, int64_t new_bits);

// As `find`, but in linear time whatever the texts, and metered.
size_t search_text(std::string_view text, std::string_view part, size_t from = 0);

}  // namespace sinew::script
