#include "worker/scenario/session.hpp"

#include "worker/base/cancellation.hpp"

namespace sinew::scenario {

Actor::Actor(std::shared_ptr<const runtime::Program> program, const runtime::AnimatorSettings& settings,
             double frames_a_second)
    : simulation(std::move(program), settings), rate(frames_a_second) {
  const runtime::Program& played = simulation.program();
  bytes = 1024 + sizeof(float) * (3 * size_t{played.layout.size()} + played.frozen_size) +
          played.layers.size() * (1024 + sizeof(double) * played.parameters.size());
  script::Meter::current().take_memory(bytes);
}

Actor::~Actor() { script::Meter::current().return_memory(bytes); }

void Actor::step(int64_t frames) {
  // Paid for at once, so that a wait of years is refused without being tried.
  constexpr int64_t k_beyond_any_limit = 1'000'000'000;
  const runtime::Program& played = simulation.program();
  const size_t cost = 40 + 20 * played.layers.size() + played.layout.size() / 16 + 4 * played.most_nodes +
                      (played.layout.fit ? 1000 : 0);
  script::Meter::current().spend(std::min(frames, k_beyond_any_limit) * cost);
  for (; frames > 0; --frames) {
    throw_if_cancelled(stop);
    simulation.step(static_cast<float>(1 / rate));
    script::Meter::current().spend(50 * simulation.latest.size());
    for (const Happening& happening : simulation.latest) {
      if (happening.kind == Happening::Kind::event) ++events[happening.event.function];
    }
  }
}

double finite(const Value& value) {
  if (value.is(Type::boolean)) return value.boolean() ? 1 : 0;
  if (!value.is_number() || !std::isfinite(value.number())) throw ScriptError("this must be a finite number");
  return value.number();
}

double finite_or(const Call& call, size_t index, double fallback) {
  return index < call.size() ? finite(call[index]) : fallback;
}

rig::Vec3 to_vector(const Value& value) {
  if (!value.is(Type::array) || value.as<script::Array>().items.size() != 3) throw ScriptError("a vector is [x, y, z]");
  const script::Values& items = value.as<script::Array>().items;
  return {finite(items[0]), finite(items[1]), finite(items[2])};
}

void add_query(Library& library, std::string_view name, std::string_view rest, std::function<Value(const Call&)> body) {
  library.add(
      name, rest.empty() ? "Animator" : "Animator, " + std::string(rest), [body = std::move(body)](const Call& call) {
        try {
          return body(call);
        } catch (const InputError& fault) {
          if (!fault.diagnostic().location.file.empty()) throw;
          script::Meter::current().spend(100'000);  // Finding a suggestion is slow.
          throw ScriptError::fatal(fault.diagnostic().code, fault.diagnostic().message, fault.diagnostic().hint);
        }
      });
}

void add_action(Library& library, std::string_view name, std::string_view rest, std::function<void(const Call&)> body) {
  add_query(library, name, rest, [body = std::move(body)](const Call& call) {
    body(call);
    return call[0];
  });
}

}  // namespace sinew::scenario
