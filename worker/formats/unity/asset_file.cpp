#include "worker/formats/unity/asset_file.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "worker/base/text.hpp"

namespace sinew::unity {

AssetFile::AssetFile(std::string_view text, std::string file) : path(std::move(file)), objects(read_asset(text, path)) {
  for (const AssetObject& object : objects) m_by_id.emplace(std::to_string(object.id), &object);
}

const AssetObject* AssetFile::follow(const YamlNode& reference) const {
  const std::string& id = reference["fileID"].text;
  if (id.empty() || id == "0") return nullptr;
  if (reference.has("guid"))
    fail(reference, "this part of a controller is in another file",
         "Sinew reads only a controller that holds its own layers");
  const auto entry = m_by_id.find(id);
  if (entry == m_by_id.end())
    fail(reference, fmt::format("the file has no object {}", shorten(id)), "is it cut off, or badly merged?");
  return entry->second;
}

const YamlNode* AssetFile::follow(const YamlNode& reference, ClassId type, std::string_view last_field) const {
  const AssetObject* object = follow(reference);
  if (object == nullptr) return nullptr;
  if (object->class_id != static_cast<int>(type))
    fail(reference, fmt::format("this refers to an object of the wrong class, {}", shorten(object->fields.key)));
  return &whole(*object, last_field);
}

const YamlNode& AssetFile::whole(const AssetObject& object, std::string_view last_field) const {
  if (!object.fields.has(last_field))
    fail(object.fields, fmt::format("this {} lacks `{}`", shorten(object.fields.key), last_field),
         "is the file cut off?");
  return object.fields;
}

double AssetFile::any_number(const YamlNode& node, double fallback) const {
  if (node.text.empty() && node.children.empty()) return fallback;
  const std::optional<double> value = controller::parse_stored_number(node.text);
  if (!value) fail(node, fmt::format("`{}` must be a number, not `{}`", shorten(node.key), shorten(node.text, 30)));
  return *value;
}

double AssetFile::number(const YamlNode& node, double fallback) const {
  const double value = any_number(node, fallback);
  if (!std::isfinite(static_cast<float>(value))) fail(node, fmt::format("`{}` must be finite", shorten(node.key)));
  return value;
}

int32_t AssetFile::integer(const YamlNode& node, int32_t fallback) const {
  const double value = number(node, fallback);
  if (value != std::trunc(value) || value < INT32_MIN || value > INT32_MAX)
    fail(node, fmt::format("`{}` must be a 32-bit integer", shorten(node.key)));
  return static_cast<int32_t>(value);
}

size_t AssetFile::choice(const YamlNode& node, std::initializer_list<int> values) const {
  const int* found = std::ranges::find(values, integer(node, *values.begin()));
  if (found == values.end())
    fail(node, fmt::format("`{}` is {}, which Sinew does not know", shorten(node.key), shorten(node.text)));
  return static_cast<size_t>(found - values.begin());
}

void AssetFile::fail(const YamlNode& node, std::string message, std::string hint) const {
  throw InputError("unity-invalid", location(node), std::move(message), std::move(hint));
}

controller::Part Namer::name(const std::string& own, std::string_view fallback, Location origin) {
  const std::string base = own.empty() ? std::string(fallback) : own;
  std::string unique = base;
  while (!m_counts.emplace(unique, 1).second) unique = fmt::format("{} {}", base, ++m_counts[base]);
  return {std::move(unique), std::move(origin), own};
}

}  // namespace sinew::unity
