#include "worker/script/indexing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "worker/base/text.hpp"
#include "worker/script/error.hpp"
#include "worker/script/format.hpp"

namespace sinew::script {
namespace {

[[noreturn]] void fail_key(const Value& container, const Value& key) {
  throw ScriptError(fmt::format("{} cannot be indexed with {}", type_name(container), type_name(key)));
}

size_t checked_index(const Value& container, const Value& key, size_t size) {
  if (!key.is(Type::integer)) fail_key(container, key);
  const auto count = static_cast<int64_t>(size);
  const int64_t index = key.integer();
  if (index >= count || index < -count) {
    const Fault kind = container.is(Type::array)
                           ? Fault::array_bounds
                           : (container.is(Type::string) ? Fault::string_bounds : Fault::bit_bounds);
    throw ScriptError(kind, fmt::format("index {} is outside this {} of length {}", index, type_name(container), size));
  }
  return static_cast<size_t>(index < 0 ? count + index : index);
}

uint64_t low_bits(size_t count) { return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

std::string_view selected_text(const Value& container, const Value& key) {
  if (!container.is(Type::string)) fail_key(container, key);
  const size_t length = text_length(container.text());
  return slice_text(container.text(), key.is(Type::range) ? clamp_slice(key.as<Range>(), length)
                                                          : Slice{checked_index(container, key, length), 1});
}

}  // namespace

const Value* find_element(const Value& container, const Value& key) {
  if (container.is(Type::array)) {
    const Values& items = container.as<Array>().items;
    return &items[checked_index(container, key, items.size())];
  }
  if (!container.is(Type::map)) return nullptr;
  if (!key.is(Type::string)) fail_key(container, key);
  return container.as<Map>().find(key.text());
}

Value* edit_element(Value& container, const Value& key) {
  if (container.is(Type::array)) {
    const size_t index = checked_index(container, key, container.as<Array>().items.size());
    return &container.edit<Array>().items[index];
  }
  if (!container.is(Type::map)) return nullptr;
  if (!key.is(Type::string)) fail_key(container, key);
  return &container.edit<Map>()[key];
}

Value get_element(const Value& container, const Value& key) {
  if (const Value* element = find_element(container, key)) return *element;
  if (container.is(Type::map)) return {};
  if (container.is(Type::integer)) {
    const int64_t bits = get_bits(container.integer(), select_bits({&key, 1}));
    return key.is(Type::range) ? Value(bits) : Value(bits != 0);
  }
  const std::string_view text = selected_text(container, key);
  size_t position = 0;
  return key.is(Type::range) ? Value(text) : Value(next_character(text, position));
}

void set_element(Value& container, const Value& key, Value element) {
  if (Value* slot = edit_element(container, key)) {
    *slot = std::move(element);
    return;
  }
  if (container.is(Type::integer)) {
    if (!element.is(key.is(Type::range) ? Type::integer : Type::boolean)) {
      throw ScriptError(fmt::format("{} cannot be put into an integer this way", type_name(element)));
    }
    container = Value(set_bits(container.integer(), select_bits({&key, 1}), element.integer()));
    return;
  }
  const std::string_view old = selected_text(container, key);
  if (!element.is(key.is(Type::range) ? Type::string : Type::character)) {
    throw ScriptError(fmt::format("{} cannot be put into a string this way", type_name(element)));
  }
  const auto offset = static_cast<size_t>(old.data() - container.text().data());
  container.edit<String>().text.replace(offset, old.size(), to_text(element).text());
}

Slice clamp_slice(int64_t start, int64_t count, size_t size) {
  const auto length = static_cast<int64_t>(size);
  const int64_t first = std::clamp<int64_t>(start < 0 ? length + start : start, 0, length);
  return {static_cast<size_t>(first), static_cast<size_t>(std::clamp<int64_t>(count, 0, length - first))};
}

Slice clamp_slice(const Range& range, size_t size) {
  const auto length = static_cast<int64_t>(size);
  const int64_t first = std::clamp<int64_t>(range.start, 0, length);
  return clamp_slice(first, std::clamp<int64_t>(range.end, -1, length) - first + (range.includes_end ? 1 : 0), size);
}

Slice select_slice(std::span<const Value> selection, size_t size) {
  if (selection[0].is(Type::range)) return clamp_slice(selection[0].as<Range>(), size);
  return clamp_slice(selection[0].integer(), selection.size() == 2 ? selection[1].integer() : INT64_MAX, size);
}

std::string_view slice_text(std::string_view text, Slice slice) {
  Meter::current().spend((slice.start + slice.count) / 2);
  text.remove_prefix(byte_offset(text, slice.start));
  return text.substr(0, byte_offset(text, slice.count));
}

Value replace_text(std::string_view text, std::string_view old_part, std::string_view new_part) {
  Value result = Value::make<String>();
  Text& out = result.edit<String>().text;
  for (size_t end = 0; (end = search_text(text, old_part)) != std::string_view::npos;) {
    out.append(text.substr(0, end)).append(new_part);
    if (text.empty()) break;
    const size_t passed = old_part.empty() ? byte_offset(text, 1) : 0;
    out += text.substr(0, passed);
    text.remove_prefix(end + old_part.size() + passed);
  }
  out += text;
  return result;
}

Slice select_bits(std::span<const Value> selection) {
  constexpr size_t k_bits = 64;
  const Value integer(int64_t{0});
  if (selection[0].is(Type::range)) {
    const auto& range = selection[0].as<Range>();
    checked_index(integer, Value(std::max<int64_t>(range.start, 0)), k_bits);
    return clamp_slice(range, k_bits);
  }
  const size_t start = checked_index(integer, selection[0], k_bits);
  return clamp_slice(static_cast<int64_t>(start), selection.size() == 2 ? selection[1].integer() : 1, k_bits);
}

int64_t get_bits(int64_t value, Slice bits) {
  return static_cast<int64_t>(static_cast<uint64_t>(value) >> bits.start & low_bits(bits.count));
}

int64_t set_bits(int64_t value, Slice bits, int64_t new_bits) {
  const uint64_t mask = low_bits(bits.count) << bits.start;
  return static_cast<int64_t>((static_cast<uint64_t>(value) & ~mask) |
                              (static_cast<uint64_t>(new_bits) << bits.start & mask));
}

size_t search_text(std::string_view text, std::string_view part, size_t from) {
  const auto* found =
      static_cast<const char*>(memmem(text.data() + from, text.size() - from, part.data(), part.size()));
  const size_t end = found != nullptr ? static_cast<size_t>(found - text.data()) : text.size();
  Meter::current().spend(4 + (end - from + part.size()) / 4);
  return found != nullptr ? end : std::string_view::npos;
}

size_t text_length(std::string_view text) {
  Meter::current().spend(text.size() / 2);
  return character_count(text);
}

}  // namespace sinew::script
