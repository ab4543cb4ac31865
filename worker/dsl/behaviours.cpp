// State behaviours: VRChat's, and any other by its script.
#include <fmt/core.h>

#include "worker/controller/vrchat.hpp"
#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

namespace vrchat = controller::vrchat;
using controller::Field;
using controller::stored_number;

const std::string k_owner = "State|Layer|SubMachine|SyncedState";

controller::Behaviour& behaviour(const Call& c) { return graph(c).behaviours[index_of(c[0])]; }

Value attach(const Call& c, controller::Behaviour own, std::string_view type) {
  controller::Graph& g = graph(c);
  own.origin = origin(c);
  script::Meter::current().take_memory(2 * sizeof(Field) * own.fields.children.size());
  const Index index = append(g.behaviours, std::move(own));
  if (is(c[0], "SyncedState")) {
    const auto [layer, place] = session(c).synced_states[index_of(c[0])];
    g.layers[layer].synced_states[place].behaviours.push_back(index);
  } else {
    (is(c[0], "State") ? g.states[index_of(c[0])].behaviours : g.machines[index_of(c[0])].behaviours).push_back(index);
  }
  return handle(type, index);
}

Field read_property(const Call& c, const vrchat::Property& property, const Value& value) {
  using enum vrchat::Property::Type;
  switch (property.type) {
    case number: return {.text = stored_number(to_number(c, value))};
    case integer: return is(value, "Layer") ? to_field(c, value) : Field{.text = std::to_string(to_integer(c, value))};
    case flag: return {.text = to_flag(value) ? "1" : "0"};
    case text: return {.text = to_parameter_name(c, value)};
    case choice: return {.text = std::to_string(to_choice(value, property.choices))};
    case range: {
      const controller::Point ends =
          value.is_number() ? controller::Point{to_number(c, value), value.number()} : to_point(c, value);
      Field field{.kind = Field::Kind::map, .is_flow = true};
      field.set("x", stored_number(ends[0]));
      field.set("y", stored_number(ends[1]));
      return field;
    }
    default:
      for (const Value& item : to_list(value)) to_asset_link(item);
      return to_field(c, value);
  }
}

Value add_known(const Call& c, const vrchat::BehaviourType& type) {
  std::vector<std::string_view> names;
  for (const vrchat::Property& property : type.properties) {
    if (!property.name.empty()) names.push_back(property.name);
  }
  const Settings settings(c, names);
  controller::Behaviour own = make_behaviour(type);
  for (const vrchat::Property& property : type.properties) {
    if (const Value* value = settings.find(property.name))
      own.fields.set(property.key, read_property(c, property, *value));
  }
  const bool is_driver = vrchat::is_driver(own);
  return attach(c, std::move(own), is_driver ? "Driver" : "Behaviour");
}

// `keys` says which field each argument goes to, from the second on.
void add_change(const Call& c, vrchat::Change change, std::initializer_list<std::string_view> keys) {
  if (!vrchat::is_driver(behaviour(c))) throw ScriptError("this driver's `parameters` is no longer a list");
  const auto unused = session(c).unused_fields.find(index_of(c[0]));
  Field entry = unused != session(c).unused_fields.end() ? unused->second : vrchat::driver_entry();
  script::Meter::current().take_memory(2 * sizeof(Field) * entry.children.size());
  entry.set("type", std::to_string(static_cast<int>(change)));
  if (change == vrchat::Change::copy) entry.set("convertRange", keys.size() > 2 ? "1" : "0");
  const Value* value = &c[1];
  for (const std::string_view key : keys) {
    entry.set(
        key, key == "name" || key == "source"
                 ? to_parameter_name(c, *value)
                 : stored_number(value->is(Type::boolean) ? static_cast<int>(value->boolean()) : to_number(c, *value)));
    ++value;
  }
  behaviour(c).fields.find("parameters")->children.push_back(std::move(entry));
}

void add_driver_calls(Library& library) {
  using vrchat::Change;
  const std::string start = "Driver, " + k_parameter_name;
  add_setter(library, "set", start + ", number|bool",
             [](const Call& c) { add_change(c, Change::set, {"name", "value"}); });
  add_setter(library, "add", start + ", number", [](const Call& c) { add_change(c, Change::add, {"name", "value"}); });
  add_setter(library, "random", start + ", number",
             [](const Call& c) { add_change(c, Change::random, {"name", "chance"}); });
  add_setter(library, "random", start + ", number, number",
             [](const Call& c) { add_change(c, Change::random, {"name", "valueMin", "valueMax"}); });
  add_setter(library, "copy", start + ", " + k_parameter_name,
             [](const Call& c) { add_change(c, Change::copy, {"source", "name"}); });
  add_setter(library, "remap", fmt::format("{}, number, number, {}, number, number", start, k_parameter_name),
             [](const Call& c) {
               add_change(c, Change::copy, {"source", "sourceMin", "sourceMax", "name", "destMin", "destMax"});
             });
  add_setter(library, "entry_fields", "Driver, map|Record", [](const Call& c) {
    Field entry = vrchat::driver_entry();
    for (const Field& field : to_field(c, c[1]).children) entry.set(field.key, field);
    session(c).unused_fields[index_of(c[0])] = std::move(entry);
  });
}

Value make_record(const Call& c) {
  Field record{Field::Kind::map};
  for (const Value& entry : to_list(c[0])) {
    if (to_list(entry).size() != 2) throw ScriptError("each entry of a record is a key and a value");
    record.children.emplace_back(to_field(c, to_list(entry)[1])).key = to_text(to_list(entry)[0]);
  }
  origin(c);
  return handle("Record", append(session(c).records, std::move(record)));
}

}  // namespace

void add_behaviour_calls(Library& library) {
  for (const vrchat::BehaviourType& type : vrchat::behaviour_types())
    library.add(type.name, k_owner + ", map?", [&type](const Call& c) { return add_known(c, type); });
  add_driver_calls(library);
  library.add("behaviour", k_owner + ", Asset|(), map|Record?", [](const Call& c) {
    controller::Behaviour own{c[1].is(Type::unit) ? controller::Asset() : graph(c).assets[index_of(c[1])]};
    if (c.size() == 3) own.fields.children = to_field(c, c[2]).children;
    return attach(c, std::move(own), "Behaviour");
  });
  add_setter(library, "field", "Behaviour|Driver, string, any", [](const Call& c) {
    script::Meter::current().spend(behaviour(c).fields.children.size());
    behaviour(c).fields.set(to_text(c[1]), to_field(c, c[2]));
  });
  library.add("record", "array", make_record);
}

}  // namespace sinew::dsl
