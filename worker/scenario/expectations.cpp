#include <fmt/core.h>

#include <utility>

#include "worker/base/text.hpp"
#include "worker/rig/euler.hpp"
#include "worker/scenario/explanation.hpp"
#include "worker/scenario/names.hpp"
#include "worker/scenario/readings.hpp"
#include "worker/scenario/session.hpp"
#include "worker/scenario/words.hpp"
#include "worker/script/format.hpp"
#include "worker/script/operators.hpp"

namespace sinew::scenario {
namespace {

constexpr double k_usual_tolerance = 1e-3;
constexpr double k_usual_degrees = 0.1;

std::string shown(const rig::Vec3& v) {
  return fmt::format("[{:.5g}, {:.5g}, {:.5g}]", v.x + 0.0, v.y + 0.0, v.z + 0.0);
}
std::string shown(const Value& value) { return shorten(script::to_text(value, script::Style::debug).text(), 200); }

[[noreturn]] void fail_value(const Call& call, std::string_view what, std::string_view wanted, std::string_view found) {
  const Simulation& simulation = actor(call).simulation;
  fail_expectation(fmt::format("expected {} to be {}, but at {:.3f} s it is {}", what, wanted, simulation.time, found),
                   &simulation);
}

// The wanted value is argument `at`, and a tolerance may follow.
void expect_number(const Call& call, size_t at, std::string_view what, double found) {
  if (!(std::abs(found - finite(call[at])) <= finite_or(call, at + 1, k_usual_tolerance)))
    fail_value(call, what, shown(call[at]), fmt::format("{:.6g}", found));
}

void expect_position(const Call& call, size_t at, std::string_view what, const rig::Vec3& found) {
  const double distance = glm::distance(found, to_vector(call[at]));
  if (!(distance <= finite_or(call, at + 1, k_usual_tolerance)))
    fail_value(call, what, shown(to_vector(call[at])), fmt::format("{}, which is {:.3g} away", shown(found), distance));
}

void expect_rotation(const Call& call, size_t at, std::string_view what, const rig::Quat& found) {
  const rig::Vec3 wanted = to_vector(call[at]);
  const double degrees = rig::degrees_of(rig::inverse(rig::from_euler(wanted, rig::k_zxy)) * glm::normalize(found));
  if (!(degrees <= finite_or(call, at + 1, k_usual_degrees))) {
    fail_value(call, what, shown(wanted),
               fmt::format("{}, which is {:.3g} degrees away",
                           shown(rig::to_euler(glm::normalize(found), rig::k_zxy, wanted)), degrees));
  }
}

void expect_parameter(const Call& call) {
  const Index parameter = parameter_named(program(call), call[1].text());
  const double found = animator(call).status().values[parameter];
  if (!(std::abs(found - finite(call[2])) <= finite_or(call, 3, k_usual_tolerance)))
    fail_value(call, fmt::format("`{}`", call[1].text()), shown(call[2]),
               parameter_text(program(call), parameter, found));
}

void expect_value(const Call& call) {
  const double found = value_of(animator(call), text(call[1]), text(call[2]));
  const std::string what = fmt::format("`{}` of `{}`", call[2].text(), call[1].text());
  const runtime::Channel* channel = program(call).layout.find_channel(call[1].text(), call[2].text());
  const bool holds_objects = channel != nullptr && channel->holds_objects;
  if (holds_objects != (call[3].is(Type::string) || call[3].is(Type::unit)))
    throw ScriptError(fmt::format("{} is {}", what, holds_objects ? "an asset's path, or ()" : "a number"));
  if (!holds_objects) return expect_number(call, 3, what, found);
  const std::string name = object_name(program(call), static_cast<float>(found));
  if (name != (call[3].is(Type::unit) ? "" : resolve_path("", call[3].text())))
    fail_value(call, what, shown(call[3]), name.empty() ? "not set" : fmt::format("\"{}\"", name));
}

void expect_event(const Call& call) {
  const std::string name = text(call[1]);
  std::vector<std::string> known;
  for (const runtime::Clip& clip : program(call).clips) {
    for (const rig::Event& event : clip.timeline.events) known.push_back(event.function);
  }
  script::Meter::current().spend(10 * known.size());
  if (std::ranges::count(known, name) == 0 && animator(call).overlays().empty())
    throw ScriptError(fmt::format("no clip has an event `{}`", shorten(name)), did_you_mean(name, known));
  const int64_t count = std::exchange(actor(call).events[name], 0);
  if (call.size() > 2 ? count == call[2].integer() : count > 0) return;
  const Simulation& simulation = actor(call).simulation;
  const auto times = [](int64_t n) { return n == 1 ? std::string("once") : fmt::format("{} times", n); };
  fail_expectation(fmt::format("expected the event `{}`{}, but by {:.3f} s it has {}", shorten(name),
                               call.size() > 2 ? " " + times(call[2].integer()) : "", simulation.time,
                               count == 0 ? "not fired" : "fired " + times(count)),
                   &simulation);
}

void expect_other_state(const Call& call) {
  const Index state = state_named(program(call), call[1].text());
  const Simulation& simulation = actor(call).simulation;
  if (animator(call).status().layers[program(call).states[state].layer].phase.heading().state != state) return;
  fail_expectation(fmt::format("expected any state but `{}`, which is playing at {:.3f} s",
                               program(call).state_name(state), simulation.time),
                   &simulation);
}

void add_plain_expectations(Library& library) {
  library.add("expect", "bool, string?", [](const Call& c) {
    if (!c[0].boolean())
      fail_expectation(c.size() > 1 ? "expected " + shorten(c[1].text(), 500) : "expected this to be true", nullptr);
    return Value();
  });
  library.add("expect_eq", "any, any", [](const Call& c) {
    if (!script::equal(c[0], c[1]))
      fail_expectation(fmt::format("expected {}, but it is {}", shown(c[1]), shown(c[0])), nullptr);
    return Value();
  });
  library.add("expect_near", "number, number, number?", [](const Call& c) {
    if (!(std::abs(c[0].number() - finite(c[1])) <= finite_or(c, 2, k_usual_tolerance)))
      fail_expectation(fmt::format("expected about {}, but it is {}", shown(c[1]), shown(c[0])), nullptr);
    return Value();
  });
}

}  // namespace

void fail_expectation(std::string message, const Simulation* simulation, std::vector<std::string> details) {
  if (simulation != nullptr && !simulation->history.empty()) {
    details.emplace_back("transitions taken:");
    for (const std::string& line : recent_history(*simulation)) details.push_back("  " + line);
  }
  for (std::string& line : details) line = printable(shorten(line, 1000));
  throw ScriptError::fatal("expectation", std::move(message), join(details, "\n"));
}

void expect_state(const Simulation& simulation, Index state) {
  const runtime::Program& played = simulation.program();
  const Index layer = played.states[state].layer;
  const Index found = simulation.animator.status().layers[layer].phase.heading().state;
  if (found == state) return;
  fail_expectation(fmt::format("expected `{}`, but at {:.3f} s `{}` is in {}", played.state_name(state),
                               simulation.time, layer_name(played, layer),
                               found == k_none ? "no state" : fmt::format("`{}`", played.state_name(found))),
                   &simulation, explain_absence(simulation, state));
}

void add_expectations(Library& library) {
  const auto joint = [](const Call& c) { return place_of(animator(c), joint_named(program(c), text(c[1]))); };
  const auto root = [](const Call& c) { return to_unity(program(c).layout.figure, animator(c).root); };
  const auto of_name = [](std::string_view what, const Call& c) { return fmt::format("{} `{}`", what, c[1].text()); };
  add_plain_expectations(library);
  add_action(library, "expect_state", "string",
             [](const Call& c) { expect_state(actor(c).simulation, state_named(program(c), c[1].text())); });
  add_action(library, "expect_not_state", "string", expect_other_state);
  add_action(library, "expect_param", "string, number|bool, number?", expect_parameter);
  add_action(library, "expect_value", "string, string, number|bool|string|(), number?", expect_value);
  add_action(library, "expect_event", "string, i64?", expect_event);
  add_action(library, "expect_muscle", "string, number, number?",
             [=](const Call& c) { expect_number(c, 2, of_name("the muscle", c), muscle_of(animator(c), text(c[1]))); });
  add_action(library, "expect_position", "string, array, number?",
             [=](const Call& c) { expect_position(c, 2, of_name("the position of", c), joint(c).translation); });
  add_action(library, "expect_rotation", "string, array, number?",
             [=](const Call& c) { expect_rotation(c, 2, of_name("the rotation of", c), joint(c).rotation); });
  add_action(library, "expect_root_position", "array, number?",
             [=](const Call& c) { expect_position(c, 1, "the root's position", root(c).translation); });
  add_action(library, "expect_root_rotation", "array, number?",
             [=](const Call& c) { expect_rotation(c, 1, "the root's rotation", root(c).rotation); });
}

}  // namespace sinew::scenario
