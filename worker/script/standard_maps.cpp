#include <array>
#include <nlohmann/json.hpp>

#include "worker/script/format.hpp"
#include "worker/script/indexing.hpp"
#include "worker/script/machine.hpp"
#include "worker/script/standard.hpp"

namespace sinew::script {
namespace {

constexpr Effect k_changes = Effect::changes_first_argument;

const auto& entries(const Call& c) { return c[0].as<Map>().entries; }

// A callback that takes only the key gets the value as `this`.
Value visit(const Call& c, const Value& key, const Value& value) {
  std::array arguments = {key, value};
  if (Machine::takes(c[1], 1)) return c.machine.call(c[1], {arguments.data(), 1}, &arguments[1]);
  return c.machine.call(c[1], arguments);
}

// The entries that fail the test, and those that pass it.
std::array<Value, 2> partition(const Call& c) {
  std::array parts = {Value::make<Map>(), Value::make<Map>()};
  for (const auto& [key, value] : entries(c)) parts[is_true(visit(c, key, value)) ? 1 : 0].edit<Map>()[key] = value;
  return parts;
}

Value from_json(const nlohmann::json& json) {
  if (json.is_object()) {
    Value map = Value::make<Map>();
    for (const auto& [key, item] : json.items()) map.edit<Map>()[key] = from_json(item);
    return map;
  }
  if (json.is_array()) {
    Values items;
    for (const nlohmann::json& item : json) items.push_back(from_json(item));
    return Value::make<Array>(std::move(items));
  }
  if (json.is_string()) return Value(json.get_ref<const std::string&>());
  if (json.is_boolean()) return Value(json.get<bool>());
  if (json.is_null()) return {};
  return json.is_number_integer() && json.get<double>() < 0x1p63 ? Value(json.get<int64_t>())
                                                                 : Value(json.get<double>());
}

Value parse_json(const Call& c) try {
  const auto count_part = [](int depth, nlohmann::json::parse_event_t /*event*/, const nlohmann::json& /*part*/) {
    check_depth(static_cast<size_t>(depth));
    Meter::current().take_memory(32);
    return true;
  };
  return from_json(nlohmann::json::parse(c[0].text(), count_part));
} catch (const nlohmann::json::exception& fault) {
  throw ScriptError("this is not JSON", fault.what());
}

}  // namespace

void add_map_functions(Library& library) {
  library.add("len", "map", [](const Call& c) { return Value(entries(c).size()); });
  library.add("is_empty", "map", [](const Call& c) { return Value(entries(c).empty()); });
  library.add("get", "map, string", [](const Call& c) { return get_element(c[0], c[1]); });
  for (const bool wants_keys : {true, false}) {
    library.add(wants_keys ? "keys" : "values", "map", [wants_keys](const Call& c) {
      Values list;
      for (const auto& [key, value] : entries(c)) list.push_back(wants_keys ? key : value);
      return Value::make<Array>(std::move(list));
    });
  }
  library.add_edit("set", "map, string, any", [](const Call& c) { set_element(c[0], c[1], c[2]); });
  library.add_edit("clear", "map", [](const Call& c) { c[0] = Value::make<Map>(); });
  library.add_edit("mixin", "map, map", [](const Call& c) { apply_operator(Operator::add, c[0], c[1]); });
  library.add_edit("fill_with", "map, map", [](const Call& c) {
    const auto& others = c[1].as<Map>().entries;
    Meter::current().spend(8 * others.size());
    c[0].edit<Map>().entries.insert(others.begin(), others.end());
  });
  const auto remove = [](const Call& c) {
    auto node = c[0].edit<Map>().entries.extract(c[1]);
    return node ? std::move(node.mapped()) : Value();
  };
  library.add("remove", "map, string", remove, k_changes);

  library.add("map", "map, Fn", [](const Call& c) {
    Value results = Value::make<Map>();
    for (const auto& [key, value] : entries(c)) results.edit<Map>()[key] = visit(c, key, value);
    return results;
  });
  library.add("filter", "map, Fn", [](const Call& c) { return partition(c)[1]; });
  for (const size_t kept : {0, 1}) {
    const auto take_out = [kept](const Call& c) {
      const std::array<Value, 2> parts = partition(c);
      c[0] = parts[kept];
      return parts[1 - kept];
    };
    library.add(kept == 1 ? "retain" : "drain", "map, Fn", take_out, k_changes);
  }
  library.add("to_json", "map", [](const Call& c) { return to_text(c[0], Style::json); });
  library.add("parse_json", "string", parse_json);
}

}  // namespace sinew::script
