#pragma once

#include <simdjson.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/base/sources.hpp"

namespace sinew::gltf {

// A JSON value that knows its place, such as `nodes[3].rotation`, so that every access can fail with a useful error.
class Json {
 public:
  Json(simdjson::dom::element element, const std::string& file, std::string place)
      : m_element(element), m_file(&file), m_place(std::move(place)) {}

  std::optional<Json> find(std::string_view key) const;
  Json operator[](std::string_view key) const;

  // Follows keys through objects; nothing if one is absent, or a value on the way is no object.
  std::optional<Json> dig(std::initializer_list<std::string_view> keys) const;
  std::vector<std::string_view> keys() const;
  std::optional<Json> first_of(std::string_view key) const;

  // The elements of the array under `key`; none if the key is absent.
  std::vector<Json> list(std::string_view key) const;

  // Reads this value as an index into `items`.
  const Json& pick(const std::vector<Json>& items) const { return items[index(items.size())]; }
  size_t index(size_t count) const;
  size_t size() const;
  size_t size_or(std::string_view key, size_t fallback) const;
  std::string_view text() const;
  std::string_view text_or(std::string_view key, std::string_view fallback) const;
  double number_or(std::string_view key, double fallback) const;
  std::string minified() const { return simdjson::minify(m_element); }
  bool flag(std::string_view key) const;

  // Fills `out` from the array under `key`, which must be as long. False if the key is absent.
  bool numbers(std::string_view key, std::span<double> out) const;

  const std::string& place() const { return m_place; }
  [[noreturn]] void fail(std::string_view problem, std::string hint = {}) const;

 private:
  simdjson::dom::element m_element;
  const std::string* m_file;
  std::string m_place;
};

// A file with its container opened and its JSON parsed.
class Document {
 public:
  Document(Sources& sources, std::string path);

  Json root() const { return {m_root, m_path, ""}; }
  const std::string& path() const { return m_path; }
  std::optional<std::string_view> binary_chunk() const { return m_binary_chunk; }

 private:
  std::string_view open_container();

  std::string m_path;
  std::string m_bytes;
  std::optional<std::string_view> m_binary_chunk;
  simdjson::dom::parser m_parser;
  simdjson::dom::element m_root;
};

}  // namespace sinew::gltf
