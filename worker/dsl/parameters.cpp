#include <fmt/core.h>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

using controller::ParameterType;
namespace vrchat = controller::vrchat;

controller::Parameter& parameter(const Call& c) { return graph(c).parameters[index_of(c[0])]; }

double stored_value(const Call& c, const Value& value, size_t slot) {
  return slot == 0 ? to_number(c, value) : (slot == 1 ? to_integer(c, value) : static_cast<int>(to_flag(value)));
}

void set_default(const Call& c, controller::Parameter& own, const Value& value) {
  own.defaults[own.default_slot()] = stored_value(c, value, own.default_slot());
}

Value declare(const Call& c, ParameterType type) {
  controller::Parameter own{new_part(c), type};
  if (c.size() == 3) set_default(c, own, c[2]);
  return parameter_handle(c, append(graph(c).parameters, std::move(own)));
}

Value find_parameter(const Call& c) {
  if (const auto index = session(c).parameter_names.find(graph(c).parameters, c[1].text()))
    return parameter_handle(c, *index);
  std::vector<std::string> names;
  for (const controller::Parameter& own : graph(c).parameters) names.push_back(own.name);
  script::Meter::current().spend(100 * names.size());
  throw ScriptError(fmt::format("there is no parameter `{}`", shorten(c[1].text())), did_you_mean(c[1].text(), names));
}

Value built_in(const Call& c) {
  const std::optional<ParameterType> type = vrchat::built_in_type(c[1].text());
  if (!type)
    throw ScriptError(fmt::format("`{}` is not one of VRChat's parameters", shorten(c[1].text())),
                      did_you_mean(c[1].text(), vrchat::built_in_names()));
  return session(c).parameter_names.find(graph(c).parameters, c[1].text()) ? find_parameter(c) : declare(c, *type);
}

void expose(const Call& c) {
  const Settings settings(c, {"type", "saved", "synced"});
  controller::Parameter& own = parameter(c);
  if (vrchat::built_in_type(own.name))
    report(c, "parameter-type",
           fmt::format("VRChat sets `{}` itself, so it cannot be an expression parameter", own.name));
  controller::Exposure exposure =
      own.exposure.value_or(controller::Exposure{std::min(own.type, ParameterType::boolean)});
  if (const Value* type = settings.find("type")) {
    exposure.type = static_cast<ParameterType>(to_choice(*type, std::span(controller::k_type_names).first(3)));
    session(c).exposed_by_menu.erase(index_of(c[0]));
  }
  if (const Value* saved = settings.find("saved")) exposure.is_saved = to_flag(*saved);
  if (const Value* synced = settings.find("synced")) exposure.is_synced = to_flag(*synced);
  own.exposure = exposure;
}

}  // namespace

Value parameter_handle(const Call& call, Index index) {
  constexpr std::array k_types = {"FloatParam", "IntParam", "BoolParam", "TriggerParam"};
  return handle(k_types[static_cast<size_t>(graph(call).parameters[index].type)], index);
}

void add_parameter_calls(Library& library) {
  library.add("float_param", "Aac, string, number?", [](const Call& c) { return declare(c, ParameterType::floating); });
  library.add("int_param", "Aac, string, i64?", [](const Call& c) { return declare(c, ParameterType::integer); });
  library.add("bool_param", "Aac, string, bool?", [](const Call& c) { return declare(c, ParameterType::boolean); });
  library.add("trigger_param", "Aac, string, bool?", [](const Call& c) { return declare(c, ParameterType::trigger); });
  library.add("find_param", "Aac, string", find_parameter);
  library.add("vrchat_param", "Aac, string", built_in);
  library.add("gesture", "Aac, string", [](const Call& c) { return Value(to_choice(c[1], vrchat::k_gestures)); });
  library.add("viseme", "Aac, string", [](const Call& c) { return Value(to_choice(c[1], vrchat::k_visemes)); });

  add_setter(library, "default_value", k_parameter + ", number|bool",
             [](const Call& c) { set_default(c, parameter(c), c[1]); });
  add_setter(library, "expose", k_parameter + ", map?", expose);
  add_setter(library, "not_in_animator", k_parameter, [](const Call& c) { parameter(c).is_in_animator = false; });
  add_setter(library, "unused", k_parameter + ", map", [](const Call& c) {
    const Settings settings(c, std::span(controller::k_type_names).first(3));
    for (size_t slot = 0; slot < 3; ++slot) {
      const Value* value = settings.find(controller::k_type_names[slot]);
      if (value != nullptr && slot != parameter(c).default_slot())
        parameter(c).defaults[slot] = stored_value(c, *value, slot);
    }
  });
}

}  // namespace sinew::dsl
