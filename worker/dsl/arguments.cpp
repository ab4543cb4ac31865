#include "worker/dsl/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::dsl {
namespace {

using controller::Field;

void expect(bool is_right, std::string_view wanted, const Value& value) {
  if (!is_right) throw ScriptError(fmt::format("expected {}, found {}", wanted, script::type_name(value)));
}

std::string plain_word(std::string_view word) {
  std::string plain = ascii_lower(word);
  std::erase_if(plain, [](char c) { return c == '_' || c == ' '; });
  return plain;
}

[[noreturn]] void fail_unknown(std::string_view word, std::span<const std::string_view> names) {
  const std::vector<std::string> known(names.begin(), names.end());
  const std::string typo = did_you_mean(word, known);
  throw ScriptError(fmt::format("`{}` is not known here", shorten(word)),
                    typo.empty() ? "use one of " + join(known, ", ") : typo);
}

// A script's map is sorted, and Unity's vectors and colours are not.
void order_as_vector(Field& map) {
  for (const std::string_view letters : {"xyzw", "rgba"}) {
    const auto place = [&](const Field& child) {
      return child.key.size() == 1 ? letters.find(child.key[0]) : std::string_view::npos;
    };
    const auto fits = [&](const Field& child) {
      return place(child) < map.children.size() && child.kind == Field::Kind::scalar;
    };
    if (map.children.size() < 2 || !std::ranges::all_of(map.children, fits)) continue;
    std::ranges::sort(map.children, {}, place);
    map.is_flow = true;
  }
}

size_t weight_of(const Field& field, size_t depth) {
  constexpr size_t k_deepest_field = 32;
  if (depth > k_deepest_field) throw ScriptError::limit(fmt::format("a field may be nested {} deep", k_deepest_field));
  size_t bytes = 2 * (sizeof(Field) + field.key.size() + field.text.size());
  for (const Field& child : field.children) bytes += weight_of(child, depth + 1);
  return bytes;
}

Field field_of_host(const Call& call, const Value& value) {
  if (is(value, "Record")) return session(call).records[index_of(value)];
  if (is(value, "Asset")) return unity::reference_node(graph(call).assets[index_of(value)]);
  if (is(value, "Layer")) return {.text = std::to_string(graph(call).machines[index_of(value)].layer)};
  expect(script::type_name(value).ends_with("Param"), "something that a field can hold", value);
  return {.text = to_parameter_name(call, value)};
}

Field field_at(const Call& call, const Value& value, size_t depth) {
  Field field;
  if (value.is(Type::array)) {
    field.kind = Field::Kind::list;
  } else if (value.is(Type::map)) {
    field.kind = Field::Kind::map;
  } else if (value.is(Type::unit)) {
    field = unity::reference_node({});
  } else if (value.is(Type::string)) {
    field.text = value.text();
  } else if (value.is(Type::boolean) || value.is(Type::integer)) {
    field.text = std::to_string(value.integer());
  } else {
    field = value.is(Type::floating) ? Field{.text = controller::stored_number(value.number())}
                                     : field_of_host(call, value);
  }
  script::Meter::current().take_memory(weight_of(field, depth));
  if (value.is(Type::array)) {
    for (const Value& item : to_list(value)) field.children.push_back(field_at(call, item, depth + 1));
  } else if (value.is(Type::map)) {
    for (const auto& [key, item] : value.as<script::Map>().entries)
      field.children.emplace_back(field_at(call, item, depth + 1)).key = to_text(key);
    order_as_vector(field);
  }
  return field;
}

}  // namespace

std::string to_text(const Value& value) {
  constexpr size_t k_longest_name = 1024;
  expect(value.is(Type::string), "a string", value);
  if (value.text().size() > k_longest_name)
    throw ScriptError::limit(fmt::format("a name or path may be {} bytes long", k_longest_name));
  script::Meter::current().take_memory(2 * value.text().size());
  return std::string(value.text());
}

double to_number(const Call& call, const Value& value) {
  expect(value.is_number(), "a number", value);
  if (std::isfinite(static_cast<float>(value.number()))) return value.number();
  report(call, "out-of-range", fmt::format("{} is not a number that Unity can store", value.number()));
  return 0;
}

double to_time(const Call& call, const Value& value, std::string_view what) {
  const double time = to_number(call, value);
  if (time < 0) report(call, "out-of-range", fmt::format("{} cannot be negative, and this is {}", what, time));
  return time;
}

int32_t to_integer(const Call& call, const Value& value) {
  expect(value.is(Type::integer), "an integer", value);
  if (std::in_range<int32_t>(value.integer())) return static_cast<int32_t>(value.integer());
  report(call, "out-of-range", fmt::format("{} does not fit in Unity's 32-bit integers", value.integer()));
  return 0;
}

bool to_flag(const Value& value) {
  expect(value.is(Type::boolean), "true or false", value);
  return value.boolean();
}

const script::Values& to_list(const Value& value) {
  expect(value.is(Type::array), "an array", value);
  return value.as<script::Array>().items;
}

controller::Point to_point(const Call& call, const Value& value) {
  if (to_list(value).size() != 2)
    throw ScriptError(fmt::format("expected two numbers, found {}", to_list(value).size()));
  return {to_number(call, to_list(value)[0]), to_number(call, to_list(value)[1])};
}

size_t to_choice(const Value& value, std::span<const std::string_view> names) {
  expect(value.is(Type::string), "a string", value);
  const auto found = std::ranges::find(names, plain_word(value.text()), plain_word);
  if (found == names.end()) fail_unknown(value.text(), names);
  return static_cast<size_t>(found - names.begin());
}

std::string to_object_path(const Value& value) {
  std::string path;
  for (const char c : to_text(value)) {
    if (c != '/' || (!path.empty() && path.back() != '/')) path += c;
  }
  if (path.ends_with('/')) path.pop_back();
  return path;
}

std::string to_project_path(const Value& value, std::string_view folder) {
  std::optional<std::string> path = resolve_path(folder, to_text(value));
  if (!path) throw ScriptError(fmt::format("`{}` is outside the project", shorten(value.text(), 200)));
  return std::move(*path);
}

Link to_link(const Value& value) {
  if (is(value, "Clip") || is(value, "ModelClip")) return {Link::Kind::clip, index_of(value)};
  if (is(value, "BlendTree")) return {Link::Kind::blend_tree, index_of(value)};
  return is(value, "Mask") ? Link{Link::Kind::mask, index_of(value)} : to_asset_link(value);
}

Link to_asset_link(const Value& value) {
  if (value.is(Type::unit)) return {};
  expect(is(value, "Asset"), "an asset or ()", value);
  return {Link::Kind::asset, index_of(value)};
}

std::string to_parameter_name(const Call& call, const Value& value) {
  if (value.is(Type::string)) return to_text(value);
  expect(script::type_name(value).ends_with("Param"), "a parameter", value);
  const std::string& name = graph(call).parameters[index_of(value)].name;
  script::Meter::current().take_memory(2 * name.size());
  return name;
}

std::string to_parameter_name(const Call& call, const Value& value, controller::ParameterType type,
                              std::string_view user) {
  std::string name = to_parameter_name(call, value);
  if (value.is(Type::string) || graph(call).parameters[index_of(value)].type == type) return name;
  report(call, "parameter-type",
         fmt::format("{} needs a {} parameter, and `{}` is not one", user,
                     controller::k_type_names[static_cast<size_t>(type)], shorten(name)),
         fmt::format("it is declared at {}", to_string(graph(call).parameters[index_of(value)].origin)));
  return name;
}

Field to_field(const Call& call, const Value& value) { return field_at(call, value, 0); }

Settings::Settings(const Call& call, std::span<const std::string_view> keys)
    : m_map(call.arguments.back().is(Type::map) ? &call.arguments.back().as<script::Map>() : nullptr) {
  if (m_map == nullptr) return;
  for (const auto& [key, value] : m_map->entries) {
    if (key.text().empty() || std::ranges::count(keys, key.text()) == 0) fail_unknown(key.text(), keys);
  }
}

}  // namespace sinew::dsl
