#include "worker/runtime/passage.hpp"

#include "worker/rig/root_motion.hpp"
#include "worker/runtime/timing.hpp"

namespace sinew::runtime {
namespace {

rig::Transform repeated(rig::Transform cycle, double times) {
  if (times < 0) cycle = rig::relative(cycle, {});
  rig::Transform all;
  for (auto left = static_cast<uint64_t>(std::abs(times)); left > 0; left /= 2) {
    if (left % 2 == 1) all = rig::compose(all, cycle);
    cycle = rig::compose(cycle, cycle);
    cycle.rotation = glm::normalize(cycle.rotation);
  }
  return all;
}

}  // namespace

void fire_events(const Timeline& timeline, const Stretch& stretch, Index layer, float weight, Observer& observer) {
  constexpr double k_most_laps = 16;
  if (timeline.events.empty()) return;
  // Played backwards, a clip is seen in a mirror.
  const bool is_forwards = stretch.to == stretch.from ? !stretch.faces_back : stretch.to > stretch.from;
  const auto seen = [&](double place) { return is_forwards ? place : 1 - place; };
  const double from = stretch.loops ? seen(stretch.from) : std::clamp(seen(stretch.from), 0.0, 1.0);
  const double to = stretch.loops ? seen(stretch.to) : std::clamp(seen(stretch.to), 0.0, 1.0);
  const double first_lap = stretch.loops ? std::max(std::floor(from), std::floor(to) - k_most_laps) : 0;
  const int laps = stretch.loops ? static_cast<int>(std::floor(to) - first_lap) + 1 : 1;
  const size_t count = timeline.events.size();
  for (int lap = 0; lap < laps; ++lap) {
    for (size_t i = 0; i < count; ++i) {
      const rig::Event& event = timeline.events[is_forwards ? i : count - 1 - i];
      const double place = first_lap + lap + seen(std::clamp(event.time / timeline.duration(), 0.0, 1.0));
      if (place <= to && (place > from || (place == from && stretch.includes_start)))
        observer.fired(layer, event, weight);
    }
  }
}

rig::Transform travel(const Timeline& timeline, const Stretch& stretch) {
  const std::vector<rig::Transform>& path = timeline.root_path;
  if (path.size() < 2) return {};
  const rig::Transform from = point_on(path, wrapped(stretch.from, stretch.loops));
  const rig::Transform to = point_on(path, wrapped(stretch.to, stretch.loops));
  const double laps = stretch.loops ? std::floor(stretch.to) - std::floor(stretch.from) : 0;
  if (laps == 0) return rig::relative(from, to);
  const rig::Transform cycles = repeated(rig::relative(path.front(), path.back()), laps);
  return rig::relative(rig::relative(path.front(), from), rig::compose(cycles, rig::relative(path.front(), to)));
}

void TravelMix::add(const rig::Transform& step, double weight) {
  translation += step.translation * weight;
  rotation += step.rotation * std::copysign(weight, step.rotation.w);
  cover += weight;
}

rig::Transform TravelMix::over(const rig::Transform& below, double weight) const {
  TravelMix sum{translation * weight, rotation * weight};
  sum.add(below, std::max(0.0, 1 - cover * weight));
  return {sum.translation, glm::normalize(sum.rotation)};
}

rig::Transform review_update(const Status& status, Observer* observer) {
  const Program& program = *status.program;
  rig::Transform root;
  for (Index index = 0; index < program.layers.size(); ++index) {
    const Layer& layer = program.layers[index];
    const float layer_weight = status.layers[index].weight;
    if (layer_weight == 0) continue;
    const bool moves_root = program.has_root_motion && (layer.mask == nullptr || layer.mask->passes_root_motion);
    const auto review = [&](const Clock& clock, double until, float state_weight, TravelMix& mix) {
      const State& state = program.states[clock.state];
      if (state.parameter(controller::Drive::time) != k_none) return;
      for_each_clip(status, status.motion_of(index, clock.state), [&](const Motion::Node& node, float weight) {
        const Timeline& timeline = node.clip->timeline;
        const Stretch stretch{place_in_clip(status, state, node, clock.normalised_before()),
                              place_in_clip(status, state, node, until), timeline.loops, clock.is_new,
                              (node.speed < 0) != (state.speed < 0)};
        if (observer != nullptr) fire_events(timeline, stretch, index, layer_weight * state_weight * weight, *observer);
        if (moves_root && !timeline.root_path.empty()) mix.add(travel(timeline, stretch), state_weight * weight);
      });
    };

    const LayerStatus& source = status.layers[layer.source];
    TravelMix before;
    if (const Clock& left = source.earlier.current; source.handover.share > 0 && left.state != k_none) {
      // A little beyond, so that rounding cannot lose an event on the exit time itself.
      review(left, std::lerp(left.normalised_before(), left.normalised(), source.handover.share + 1e-6), 1, before);
    }
    TravelMix mix;
    for_each_state(source.phase,
                   [&](const Clock& clock, float weight) { review(clock, clock.normalised(), weight, mix); });
    if (before.cover > 0) {
      const rig::Transform both = rig::compose(before.over({}, 1), mix.over({}, 1));
      mix = {};
      mix.add(both, 1);
    }
    if (mix.cover > 0) root = mix.over(root, layer_weight);
  }
  return root;
}

}  // namespace sinew::runtime
