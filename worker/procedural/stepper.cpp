#include "worker/procedural/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "worker/procedural/kernel.hpp"
#include "worker/rig/root_motion.hpp"

namespace sinew::procedural {
namespace {

Stage& stage_for(const Plan& plan) {
  thread_local Stage stage;
  stage.make_room(plan);
  return stage;
}

void put(std::array<Each, 3>& planes, size_t lane, const Vec3& value) {
  for (int c = 0; c < 3; ++c) planes[c][lane] = static_cast<float>(value[c]);
}

void put(std::array<Each, 4>& planes, size_t lane, const Quat& value) {
  for (size_t c = 0; c < 4; ++c)
    planes[c][lane] = static_cast<float>(std::array{value.x, value.y, value.z, value.w}[c]);
}

void aim_legs(const Plan& plan, const Actor& actor, bool may_lift, size_t lane, Stage& stage) {
  Stride& stride = actor.state->stride;
  lower(plan, plan.gait.body, plan.gait.crouch, actor.pose);
  const Transform body = body_place(plan, actor.pose, actor.object);
  stride.advance(plan.gait, body, actor.steps / rig::k_step_rate, may_lift, actor.foresight);
  for (size_t i = 0; i < plan.gait.legs.size(); ++i) {
    Aim& aim = stage.aims[i];
    const Transform foot = stride.foot(i);
    put(aim.goal, lane, foot.translation - actor.object.translation);
    put(aim.pole, lane, body.rotation * plan.gait.legs[i].limb.pole);
    put(aim.end_turn, lane, foot.rotation * rig::inverse(body.rotation));
    aim.weight[lane] = 1;
  }
}

void aim_reaches(const Plan& plan, const Actor& actor, size_t lane, Stage& stage) {
  for (size_t i = 0; i < plan.reaches.size(); ++i) {
    Aim& aim = stage.aims[plan.gait.legs.size() + i];
    const Goal& goal = actor.state->goals[i];
    put(aim.goal, lane,
        plan.reaches[i].goal_joint == rig::k_no_joint ? actor.object.rotation * goal.position : goal.position);
    put(aim.pole, lane, actor.object.rotation * plan.reaches[i].limb.pole);
    put(aim.end_turn, lane, rig::k_identity);
    aim.weight[lane] = goal.weight;
  }
}

// Frame times are rounded, so one that is meant to end on a step only comes near it. A long pause is not caught up on.
double steps_due(double owed) {
  constexpr double k_most_steps = 30;
  const double whole = std::floor(owed + 0.5);
  return std::min(std::abs(owed - whole) < 1e-4 ? whole : owed, k_most_steps);
}

}  // namespace

State::State(const Plan& plan) : chains(plan.state_starts.back()), stride(plan.gait) {
  for (size_t i = 0; i < plan.chains.size(); ++i) {
    tune(plan, i, plan.chains[i].tuning);
    enable(plan, i, true);
  }
  for (const Reach& reach : plan.reaches) goals.push_back(reach.goal);
}

ChainTuning State::tuning(const Plan& plan, size_t chain) const {
  const float* own = &chains[plan.state_starts[chain]];
  return {own[0], own[1], own[2], own[3]};
}

void State::tune(const Plan& plan, size_t chain, const ChainTuning& tuning) {
  std::ranges::transform(std::array{tuning.inertia, tuning.damping, tuning.elasticity, tuning.stiffness},
                         &chains[plan.state_starts[chain]],
                         [](float value) { return value > 0 ? std::min(value, 1.0F) : 0; });
}

void State::enable(const Plan& plan, size_t chain, bool is_enabled) {
  chains[plan.state_starts[chain] + k_enabled_float] = is_enabled ? 1 : 0;
}

void prepare_thread(const Plan& plan) { stage_for(plan); }

void step(const Plan& plan, std::span<const Actor> actors) {
  Stage& stage = stage_for(plan);
  stage.owed = {};
  for (size_t lane = 0; lane < actors.size(); ++lane) {
    const Actor& actor = actors[lane];
    State& state = *actor.state;
    const double due = steps_due(state.owed + actor.steps);
    const Vec3 shift = actor.object.translation - std::exchange(state.position, actor.object.translation);
    state.owed = due - std::floor(due);
    stage.owed[lane] = static_cast<float>(due);
    stage.poses[lane] = actor.pose;
    stage.states[lane] = state.chains.data();
    put(stage.facing, lane, actor.object.rotation * plan.upright);
    put(stage.shift, lane, shift);
    put(stage.travel, lane, actor.travel.value_or(shift));
    if (!plan.gait.legs.empty()) aim_legs(plan, actor, due >= 1, lane, stage);
    aim_reaches(plan, actor, lane, stage);
  }
  apply(plan, actors.size(), stage);
  for (size_t lane = 0; lane < actors.size(); ++lane) {
    State& state = *actors[lane].state;
    state.overreach = 0;
    const size_t legs = plan.gait.legs.size();
    for (size_t leg = 0; leg < plan.limb_count(); ++leg) {
      const bool is_planted = leg < legs ? state.stride.is_planted(leg) : plan.reaches[leg - legs].is_foot;
      if (!is_planted || stage.aims[leg].miss[lane] <= state.overreach) continue;
      state.overreach = stage.aims[leg].miss[lane];
      state.overreaching_leg = leg;
    }
  }
}

}  // namespace sinew::procedural
