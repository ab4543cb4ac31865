#include <algorithm>
#include <charconv>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/formats/rhai/script.hpp"

namespace sinew::rhai {
namespace {

namespace vrchat = controller::vrchat;
using controller::Field;

std::optional<int64_t> as_integer(const std::string& text) {
  int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return std::to_string(value) == text ? std::optional(value) : std::nullopt;
}

// Whether the text as a number in a script is stored as the same text.
bool is_number(const std::string& text) {
  const std::optional<double> value = controller::parse_stored_number(text);
  return value && std::isfinite(*value) && text != "-0" && controller::stored_number(*value) == text;
}

std::string keys_of(const Field& map) {
  std::string keys;
  for (const Field& child : map.children) keys += child.key + " ";
  return keys;
}

std::optional<std::string> reference_expression(const Field& field) {
  if (keys_of(field) == "fileID " && field["fileID"].text == "0") return "()";
  const std::optional<int64_t> id = as_integer(field["fileID"].text);
  const std::string& guid = field["guid"].text;
  const std::string& type = field["type"].text;
  if (keys_of(field) != "fileID guid type " || !id || !controller::is_guid(guid) || type.size() != 1 ||
      !as_integer(type))
    return std::nullopt;
  return asset_expression({guid, *id, type[0] - '0'});
}

std::string expression(const Field& field) {
  if (field.kind == Field::Kind::scalar)
    return as_integer(field.text) || is_number(field.text) ? field.text : quoted(field.text);
  if (std::optional<std::string> reference = reference_expression(field)) return std::move(*reference);
  const std::string keys = keys_of(field);
  const bool is_vector =
      field.is_flow && field.children.size() > 1 &&
      (std::string_view("x y z w ").starts_with(keys) || std::string_view("r g b a ").starts_with(keys));
  // A script's maps are sorted, so any other order needs a record.
  const bool is_map = is_vector || std::ranges::adjacent_find(field.children, std::greater_equal(), &Field::key) ==
                                       field.children.end();
  std::vector<std::string> items;
  for (const Field& child : field.children) {
    const std::string value = expression(child);
    items.push_back(field.kind == Field::Kind::list
                        ? value
                        : (is_map ? fmt::format("{}: {}", is_vector ? child.key : quoted(child.key), value)
                                  : fmt::format("[{}, {}]", quoted(child.key), value)));
  }
  return field.kind == Field::Kind::list ? list(items) : (is_map ? map(items) : "record(" + list(items) + ")");
}

// Nothing if the property's usual form cannot give this very field.
std::optional<std::string> property_expression(const vrchat::Property& property, const Field& field) {
  using enum vrchat::Property::Type;
  const std::optional<int64_t> whole = as_integer(field.text);
  const auto only_if = [](bool is_exact, std::string value) {
    return is_exact ? std::optional(std::move(value)) : std::nullopt;
  };
  if (property.name.empty()) return std::nullopt;
  switch (property.type) {
    case number: return only_if(is_number(field.text), field.text);
    case integer: return only_if(whole && *whole >= INT32_MIN && *whole <= INT32_MAX, field.text);
    case flag: return only_if(whole == 0 || whole == 1, whole == 1 ? "true" : "false");
    case text: return only_if(field.kind == Field::Kind::scalar && field.text.size() < 1000, quoted(field.text));
    case choice:
      return whole && *whole >= 0 && *whole < std::ssize(property.choices)
                 ? std::optional(quoted(property.choices[*whole]))
                 : std::nullopt;
    case range:
      return only_if(keys_of(field) == "x y " && is_number(field["x"].text) && is_number(field["y"].text),
                     list({field["x"].text, field["y"].text}));
    default:
      return only_if(field.kind == Field::Kind::list &&
                         std::ranges::all_of(field.children,
                                             [](const Field& item) { return reference_expression(item).has_value(); }),
                     expression(field));
  }
}

// The call, and the fields that its arguments fill.
std::pair<std::string_view, std::vector<std::string_view>> call_for(const Script& script, const Field& entry,
                                                                    vrchat::Change change) {
  if (change <= vrchat::Change::add) return {change == vrchat::Change::set ? "set" : "add", {"name", "value"}};
  if (change == vrchat::Change::copy && entry["convertRange"].text == "0") return {"copy", {"source", "name"}};
  if (change == vrchat::Change::copy)
    return {"remap", {"source", "sourceMin", "sourceMax", "name", "destMin", "destMax"}};
  if (script.parameter(entry["name"].text, controller::ParameterType::boolean)[0] != '"')
    return {"random", {"name", "chance"}};
  return {"random", {"name", "valueMin", "valueMax"}};
}

// False if an entry is of a kind that has no call.
bool add_changes(const Script& script, const Field& entries, Pieces& calls) {
  const Field usual = vrchat::driver_entry();
  Field start = usual;
  for (const Field& entry : entries.children) {
    const std::optional<vrchat::Change> change = vrchat::change_of(entry);
    if (!change || (entry["convertRange"].text != "0" && entry["convertRange"].text != "1")) return false;
    const auto [name, keys] = call_for(script, entry, *change);
    std::vector<std::string> arguments;
    Field rest = entry;
    for (const std::string_view key : keys) {
      const std::string& text = entry[key].text;
      const bool is_name = key == "name" || key == "source";
      const bool is_flag = key == "value" && name == "set" && (text == "0" || text == "1") &&
                           script.parameter(entry["name"].text, controller::ParameterType::boolean)[0] != '"';
      if (!is_name && !is_number(text)) return false;
      arguments.push_back(is_name ? script.parameter(text) : (is_flag ? fmt::format("{}", text == "1") : text));
      rest.set(key, start[key]);
    }
    rest.set("type", start["type"]);
    if (change == vrchat::Change::copy) rest.set("convertRange", start["convertRange"]);
    if (rest != start) {
      start = rest;
      std::erase_if(rest.children,
                    [&](const Field& field) { return usual.has(field.key) && usual[field.key] == field; });
      std::ranges::stable_sort(rest.children, {},
                               [&](const Field& field) { return usual.has(field.key) ? field.key : "~"; });
      calls.add("entry_fields({})", expression(rest));
    }
    calls.add("{}({})", name, join(arguments, ", "));
  }
  return true;
}

void write_known(Script& script, std::string_view owner, const controller::Behaviour& behaviour,
                 const vrchat::BehaviourType& type) {
  const Field usual = make_behaviour(type).fields;
  Pieces settings;
  Pieces calls;
  for (const Field& field : behaviour.fields.children) {
    const auto property = std::ranges::find(type.properties, field.key, &vrchat::Property::key);
    const bool is_known = property != type.properties.end();
    // In these, a 0 says as much as any other value.
    const bool is_telling =
        is_known && (property->name == "playable" || property->name == "layer" || property->name == "weight");
    if (is_known && usual[field.key] == field && !is_telling) continue;
    Pieces changes;
    if (field.key == "parameters" && vrchat::is_driver(behaviour) && add_changes(script, field, changes)) {
      calls.items.insert(calls.items.end(), changes.items.begin(), changes.items.end());
    } else if (const std::optional<std::string> value =
                   is_known ? property_expression(*property, field) : std::nullopt) {
      settings.add("{}: {}", property->name, *value);
    } else {
      calls.add("field({}, {})", quoted(field.key), expression(field));
    }
  }
  script.source.statement(
      "", fmt::format("{}.{}({})", owner, type.name, settings.items.empty() ? "" : map(settings.items)), calls);
}

}  // namespace

void write_behaviours(Script& script, std::string_view owner, const std::vector<Index>& behaviours) {
  for (const Index index : behaviours) {
    const controller::Behaviour& behaviour = script.graph.behaviours[index];
    if (const vrchat::BehaviourType* type = vrchat::type_of(behaviour)) {
      write_known(script, owner, behaviour, *type);
      continue;
    }
    Pieces calls;
    for (const Field& field : behaviour.fields.children)
      calls.add("field({}, {})", quoted(field.key), expression(field));
    script.source.statement("",
                            fmt::format("{}.behaviour({})", owner,
                                        behaviour.script.guid.empty() ? "()" : asset_expression(behaviour.script)),
                            calls);
  }
}

}  // namespace sinew::rhai
