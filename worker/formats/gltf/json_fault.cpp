#include "worker/formats/gltf/json_fault.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "worker/base/text.hpp"

namespace sinew::gltf {
namespace {

// Builds nothing, and keeps the offset of the first fault.
struct FaultFinder : nlohmann::json::json_sax_t {
  std::optional<size_t> offset;

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(size_t /*size*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(size_t read, const std::string& /*token*/, const nlohmann::json::exception& /*fault*/) override {
    offset = std::max<size_t>(read, 1) - 1;
    return false;
  }
};

}  // namespace

Diagnostic locate_json_fault(const std::string& path, std::string_view file, std::string_view json,
                             std::string_view cause) {
  FaultFinder finder;
  nlohmann::json::sax_parse(json, &finder);
  if (!finder.offset) return error("gltf-invalid", {path}, fmt::format("the JSON cannot be read: {}", cause));

  const size_t offset = std::min(*finder.offset, json.size());
  Location location{path};
  if (json.data() == file.data() && json.find('\0') == std::string_view::npos) {
    const std::string_view before = json.substr(0, offset);
    location.line = static_cast<uint32_t>(std::ranges::count(before, '\n') + 1);
    location.column = static_cast<uint32_t>(character_count(before.substr(before.rfind('\n') + 1)) + 1);
  } else {
    location.offset = static_cast<size_t>(json.data() - file.data()) + offset;
  }
  if (offset == json.size()) return error("gltf-truncated", location, "the JSON ends too early");
  return error("gltf-invalid", location, "this is not valid JSON in UTF-8");
}

}  // namespace sinew::gltf
