// Transposing needs four lanes, which the one-lane target lacks. The compiler fault that makes Highway fall back to
// that one concerns only integer products.
#define HWY_BROKEN_EMU128 0

#include "worker/procedural/kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/procedural/kernel.cpp"
#include <hwy/foreach_target.h>

#include "worker/procedural/chain-inl.hpp"
#include "worker/procedural/reach-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::procedural::HWY_NAMESPACE {
namespace {

// The aim's lanes start at `lane`.
void pose_limb(const Limb& limb, int goal_joint, float softness, Aim& aim, size_t lane, Crowd& crowd) {
  Space upper = crowd.space(limb.upper);
  Vectors middle = crowd.place({limb.middle});
  Space anchor = crowd.space(goal_joint);
  Vectors goal =
      goal_joint == rig::k_no_joint ? load(aim.goal, lane) : anchor.origin + anchor.apply(load(aim.goal, lane));
  Reaching problem{middle - upper.origin, crowd.place({limb.end}) - middle,  goal - upper.origin,
                   load(aim.pole, lane),  upper.apply(broadcast(limb.bend)), load(&aim.weight[lane]),
                   splat(softness)};
  TwoBoneTurns turns = reach(problem);
  const Flags is_on = hn::Gt(problem.weight, splat(0));
  crowd.turn(limb.upper, is_on, turns.upper);
  crowd.turn(limb.middle, is_on, turns.lower * inverse(turns.upper));
  crowd.turn(limb.end, is_on, load(aim.end_turn, lane) * inverse(turns.lower));
  Vectors miss = crowd.place({limb.end}) - goal;
  store(hn::Sqrt(dot(miss, miss)), &aim.miss[lane]);
}

auto planes_of(const std::vector<int>& fours, rig::Slot first, rig::Slot end) {
  return [=, &fours](auto move) HWY_ATTR {
    for (const int joint : fours) {
      for (rig::Slot plane = first; plane < end; ++plane) move(rig::translation_slot(joint) + plane * rig::k_block);
    }
  };
}

auto floats_up_to(size_t count) {
  return [=](auto move) HWY_ATTR {
    for (size_t at = 0; at < count; at += 4) move(at);
  };
}

}  // namespace

void apply_effects(const Plan& plan, size_t count, Stage& stage) {
  for (size_t lane = 0; lane < count; lane += k_lanes) {
    const size_t used = std::min(k_lanes, count - lane);
    const Arrays poses(&stage.poses[lane], used);
    poses.to_rows(stage.locals.data(), planes_of(plan.read_fours, 0, 10));
    Crowd crowd(plan, stage, load(stage.facing, lane));
    Aim* aim = stage.aims.data();
    for (const Gait::Leg& leg : plan.gait.legs) pose_limb(leg.limb, rig::k_no_joint, 0, *aim++, lane, crowd);
    for (const Reach& own : plan.reaches) pose_limb(own.limb, own.goal_joint, own.softness, *aim++, lane, crowd);
    for (size_t i = 0; i < plan.chains.size(); ++i) {
      const Arrays states(&stage.states[lane], used, plan.state_starts[i]);
      const auto all = floats_up_to(plan.state_starts[i + 1] - plan.state_starts[i]);
      states.to_rows(stage.state.data(), all);
      ChainSolver(plan.chains[i], crowd, stage)
          .run(load(&stage.owed[lane]), load(stage.shift, lane), load(stage.travel, lane));
      states.from_rows(stage.state.data(), all);
    }
    poses.from_rows(stage.locals.data(), planes_of(plan.turned_fours, 3, 7));
  }
}

void solve_limbs(const float* problems, size_t count, float* turns) {
  std::array<Each, k_problem_floats> rows{};
  std::array<const float*, k_lanes> from{};
  std::array<float*, k_lanes> to{};
  for (size_t first = 0; first < count; first += k_lanes) {
    const size_t used = std::min(k_lanes, count - first);
    for (size_t i = 0; i < used; ++i) {
      from[i] = problems + (first + i) * k_problem_floats;
      to[i] = turns + (first + i) * 8;
    }
    Arrays(from.data(), used).to_rows(rows.data(), floats_up_to(k_problem_floats));
    const auto vector = [&](size_t field) HWY_ATTR { return get_vectors(&rows[3 * field]); };
    const auto share = [&](size_t row) HWY_ATTR { return hn::Min(hn::Max(get(rows[row]), splat(0)), splat(1)); };
    TwoBoneTurns result = reach({vector(1) - vector(0), vector(2) - vector(1), vector(3) - vector(0), vector(4),
                                 vector(5), share(18), share(19)});
    set(rows.data(), result.upper);
    set(&rows[4], result.lower);
    Arrays(to.data(), used).from_rows(rows.data(), floats_up_to(8));
  }
}

void grow_stage(const Plan& plan, Stage& stage) {
  const auto grow = [](auto& list, size_t size) { list.resize(std::max(list.size(), size)); };
  const size_t joints = plan.read.empty() ? 0 : plan.read.back() + 1;
  grow(stage.aims, plan.limb_count());
  grow(stage.locals, rig::slots_for(joints));
  grow(stage.spaces, Crowd::k_space_rows * (joints + 1));
  grow(stage.has_space, joints + 1);
  grow(stage.state, k_chain_header + k_link_floats * plan.most_links + 3);
  grow(stage.links, ChainSolver::k_link_rows * plan.most_links);
  grow(stage.colliders, ChainSolver::k_collider_rows * plan.most_colliders);
}

}  // namespace sinew::procedural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::procedural {

HWY_EXPORT(apply_effects);
HWY_EXPORT(solve_limbs);
HWY_EXPORT(grow_stage);

void Stage::make_room(const Plan& plan) { HWY_DYNAMIC_DISPATCH(grow_stage)(plan, *this); }
void apply(const Plan& plan, size_t count, Stage& stage) { HWY_DYNAMIC_DISPATCH(apply_effects)(plan, count, stage); }
void solve(const float* problems, size_t count, float* turns) {
  HWY_DYNAMIC_DISPATCH(solve_limbs)(problems, count, turns);
}

}  // namespace sinew::procedural
#endif
