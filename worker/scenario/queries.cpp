// The calls that read an animator.
#include "worker/rig/euler.hpp"
#include "worker/scenario/names.hpp"
#include "worker/scenario/readings.hpp"
#include "worker/scenario/session.hpp"
#include "worker/scenario/words.hpp"

namespace sinew::scenario {
namespace {

// Of the layer that the call names, or else of the first.
const runtime::Phase& phase(const Call& call) {
  if (program(call).layers.empty()) throw ScriptError("the controller has no layers");
  return animator(call).status().phase_of(call.size() > 1 ? layer_named(program(call), call[1].text()) : 0);
}

Value state_value(const Call& call, const runtime::Clock& clock) {
  return clock.state == k_none ? Value() : Value(program(call).state_name(clock.state));
}

Value vector_value(const rig::Vec3& v) {
  return Value::make<script::Array>(script::Values{Value(v.x), Value(v.y), Value(v.z)});
}
Value angles_value(const rig::Quat& q) {
  return vector_value(rig::to_euler(glm::normalize(q), rig::k_zxy, rig::Vec3(0)));
}

rig::Transform joint(const Call& call) { return place_of(animator(call), joint_named(program(call), text(call[1]))); }
rig::Transform root(const Call& call) { return to_unity(program(call).layout.figure, animator(call).root); }

Value parameter_value(const Call& call) {
  const Index parameter = parameter_named(program(call), call[1].text());
  const double value = animator(call).status().values[parameter];
  switch (program(call).parameters[parameter].type) {
    case controller::ParameterType::floating: return Value(value);
    case controller::ParameterType::integer: return Value(static_cast<int64_t>(value));
    default: return Value(value != 0);
  }
}

Value property_value(const Call& call) {
  const double value = value_of(animator(call), text(call[1]), text(call[2]));
  const runtime::Channel* channel = program(call).layout.find_channel(call[1].text(), call[2].text());
  if (channel == nullptr || !channel->holds_objects) return Value(value);
  return value == 0 ? Value() : Value(object_name(program(call), static_cast<float>(value)));
}

}  // namespace

void add_reading_calls(Library& library) {
  add_query(library, "get", "string", parameter_value);
  add_query(library, "time", "",
            [](const Call& c) { return Value(static_cast<double>(actor(c).simulation.frames) / actor(c).rate); });
  add_query(library, "state", "string?", [](const Call& c) { return state_value(c, phase(c).current); });
  add_query(library, "next_state", "string?", [](const Call& c) { return state_value(c, phase(c).next); });
  add_query(library, "in_transition", "string?", [](const Call& c) { return Value(phase(c).is_in_transition()); });
  add_query(library, "normalized_time", "string?", [](const Call& c) { return Value(phase(c).current.normalised()); });
  add_query(library, "layer_weight", "string", [](const Call& c) {
    return Value(double{animator(c).status().layers[layer_named(program(c), c[1].text())].weight});
  });
  add_query(library, "value", "string, string", property_value);
  add_query(library, "muscle", "string", [](const Call& c) { return Value(muscle_of(animator(c), text(c[1]))); });
  add_query(library, "position", "string", [](const Call& c) { return vector_value(joint(c).translation); });
  add_query(library, "rotation", "string", [](const Call& c) { return angles_value(joint(c).rotation); });
  add_query(library, "root_position", "", [](const Call& c) { return vector_value(root(c).translation); });
  add_query(library, "root_rotation", "", [](const Call& c) { return angles_value(root(c).rotation); });
}

}  // namespace sinew::scenario
