#include "worker/formats/gltf/document.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "worker/base/text.hpp"
#include "worker/formats/gltf/json_fault.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::gltf {

std::optional<Json> Json::find(std::string_view key) const {
  if (!m_element.is_object()) fail("must be an object");
  simdjson::dom::element value;
  if (m_element.at_key(key).get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  std::string place = m_place;
  if (!place.empty()) place += '.';
  return Json(value, *m_file, std::move(place.append(key)));
}

Json Json::operator[](std::string_view key) const {
  std::optional<Json> value = find(key);
  if (!value) fail(fmt::format("lacks `{}`", key));
  return std::move(*value);
}

std::optional<Json> Json::dig(std::initializer_list<std::string_view> keys) const {
  std::optional<Json> value = *this;
  for (const std::string_view key : keys)
    value = value && value->m_element.is_object() ? value->find(key) : std::nullopt;
  return value;
}

std::vector<std::string_view> Json::keys() const {
  simdjson::dom::object object;
  if (m_element.get(object) != simdjson::SUCCESS) fail("must be an object");
  std::vector<std::string_view> names;
  for (const simdjson::dom::key_value_pair entry : object) names.push_back(entry.key);
  return names;
}

std::optional<Json> Json::first_of(std::string_view key) const {
  const std::optional<Json> value = find(key);
  simdjson::dom::element first;
  if (!value || value->m_element.at(0).get(first) != simdjson::SUCCESS) return std::nullopt;
  return Json(first, *m_file, value->m_place + "[0]");
}

double Json::number_or(std::string_view key, double fallback) const {
  const std::optional<Json> value = find(key);
  if (value && (value->m_element.get(fallback) != simdjson::SUCCESS || std::abs(fallback) > k_largest_number)) {
    value->fail(fmt::format("must be a number, not beyond {}", k_largest_number));
  }
  return fallback;
}

std::vector<Json> Json::list(std::string_view key) const {
  std::vector<Json> items;
  const std::optional<Json> value = find(key);
  if (!value) return items;
  simdjson::dom::array array;
  if (value->m_element.get(array) != simdjson::SUCCESS) value->fail("must be an array");
  items.reserve(array.size());
  for (const simdjson::dom::element item : array) {
    items.emplace_back(item, *m_file, fmt::format("{}[{}]", value->m_place, items.size()));
  }
  return items;
}

size_t Json::index(size_t count) const {
  const size_t value = size();
  if (value >= count) fail(fmt::format("refers to item {} of a list of {}", value, count));
  return value;
}

size_t Json::size() const {
  double value = -1;
  if (m_element.get(value) != simdjson::SUCCESS || value < 0 || value > UINT32_MAX || value != std::floor(value)) {
    fail("must be a whole number from 0 to 4294967295");
  }
  return static_cast<size_t>(value);
}

size_t Json::size_or(std::string_view key, size_t fallback) const {
  const std::optional<Json> value = find(key);
  return value ? value->size() : fallback;
}

std::string_view Json::text() const {
  std::string_view value;
  if (m_element.get(value) != simdjson::SUCCESS) fail("must be a string");
  return value;
}

std::string_view Json::text_or(std::string_view key, std::string_view fallback) const {
  const std::optional<Json> value = find(key);
  return value ? value->text() : fallback;
}

bool Json::flag(std::string_view key) const {
  const std::optional<Json> value = find(key);
  bool is_set = false;
  if (value && value->m_element.get(is_set) != simdjson::SUCCESS) value->fail("must be true or false");
  return is_set;
}

bool Json::numbers(std::string_view key, std::span<double> out) const {
  const std::optional<Json> value = find(key);
  if (!value) return false;
  simdjson::dom::array array;
  bool is_valid = value->m_element.get(array) == simdjson::SUCCESS && array.size() == out.size();
  for (size_t i = 0; is_valid && i < out.size(); ++i) {
    is_valid = array.at(i).get(out[i]) == simdjson::SUCCESS && std::abs(out[i]) <= k_largest_number;
  }
  if (!is_valid) value->fail(fmt::format("must be {} numbers, none beyond {}", out.size(), k_largest_number));
  return true;
}

void Json::fail(std::string_view problem, std::string hint) const {
  const std::string subject = m_place.empty() ? "the file's JSON" : fmt::format("`{}`", m_place);
  throw InputError("gltf-invalid", {*m_file}, fmt::format("{} {}", subject, problem), std::move(hint));
}

Document::Document(Sources& sources, std::string path)
    : m_path(std::move(path)), m_bytes(sources.read_required(m_path, rig::k_largest_file)) {
  refuse_lfs_pointer(m_bytes, m_path, "gltf-invalid");
  const std::string_view json = open_container();
  if (const auto fault = m_parser.parse(json.data(), json.size()).get(m_root); fault != simdjson::SUCCESS) {
    throw InputError(locate_json_fault(m_path, m_bytes, json, simdjson::error_message(fault)));
  }
  const Json version = root()["asset"]["version"];
  if (!version.text().starts_with("2.")) version.fail("must be 2.0", "export the model again as glTF 2.0");
}

std::string_view Document::open_container() {
  const std::string_view bytes = m_bytes;
  if (!bytes.starts_with("glTF")) return bytes;

  const auto require = [&](size_t size, std::string_view what) {
    if (size <= bytes.size()) return;
    throw InputError("gltf-truncated", {.file = m_path, .offset = bytes.size()},
                     fmt::format("the file ends {} bytes before the end of {}", size - bytes.size(), what));
  };
  const auto number_at = [&](size_t offset) -> size_t {
    require(offset + 4, "a header");
    uint32_t value = 0;
    std::memcpy(&value, bytes.data() + offset, 4);
    return value;
  };
  if (number_at(4) != 2) {
    throw InputError("gltf-invalid", {.file = m_path, .offset = 4}, "the container's version must be 2",
                     "export the model again as glTF 2.0");
  }
  const size_t end = number_at(8);
  require(end, "the data that its header declares");

  std::string_view json;
  for (size_t offset = 12; offset + 8 <= end;) {
    const size_t length = number_at(offset);
    require(offset + 8 + length, "a chunk");
    const std::string_view type = bytes.substr(offset + 4, 4);
    if (type == "JSON" && json.empty()) json = bytes.substr(offset + 8, length);
    if (type.starts_with("BIN") && !m_binary_chunk) m_binary_chunk = bytes.substr(offset + 8, length);
    offset += 8 + length;
  }
  if (json.empty()) throw InputError("gltf-invalid", {.file = m_path, .offset = 12}, "there is no JSON chunk");
  return json.substr(0, json.find_last_not_of('\0') + 1);  // Some exporters pad with zeros instead of spaces.
}

}  // namespace sinew::gltf
