// Procedural motion, and steps of a program's own.
#include "client/runtime/animator_data.hpp"
#include "worker/procedural/kernel.hpp"

namespace sinew {
namespace {

double within(float value, double least, double most) { return value > least ? std::min<double>(value, most) : least; }

}  // namespace

Transform Pose::local_transform(int joint) const {
  return joint >= 0 && joint < joint_count() ? to_public(rig::transform_at(m_values, joint)) : Transform();
}

void Pose::set_local_transform(int joint, const Transform& transform) {
  if (joint >= 0 && joint < joint_count()) rig::set_transform(m_values, joint, from_public(transform));
}

Matrix Pose::matrix(int joint) const {
  glm::dmat3 basis(1);
  rig::Vec3 place(0);
  for (; joint >= 0 && joint < joint_count(); joint = m_parents[joint]) {
    const rig::Transform local = rig::transform_at(m_values, joint);
    place = local.translation + basis_of(local) * place;
    basis = basis_of(local) * basis;
  }
  Matrix matrix{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column)
      matrix[4 * row + column] = static_cast<float>(column < 3 ? basis[column][row] : place[row]);
  }
  matrix[15] = 1;
  return matrix;
}

void solve_two_bones(std::span<const TwoBones> limbs, std::span<TwoBoneTurns> turns) {
  static_assert(sizeof(TwoBones) == procedural::k_problem_floats * sizeof(float));
  if (turns.size() < limbs.size()) throw std::length_error("there are fewer turns than limbs");
  if (!limbs.empty()) procedural::solve(limbs.front().upper.data(), limbs.size(), turns.front().upper.data());
}

ChainSettings Animator::chain(int chain) const {
  const std::optional<procedural::Plan>& plan = m_data->program().effects;
  if (!plan || Data::within(chain, plan->chains.size()) == k_none) return {};
  const auto [inertia, damping, elasticity, stiffness] = m_data->animator.effects->tuning(*plan, chain);
  return {inertia, damping, elasticity, stiffness, m_data->animator.effects->is_enabled(*plan, chain)};
}

bool Animator::set_chain(int chain, const ChainSettings& settings) {
  const std::optional<procedural::Plan>& plan = m_data->program().effects;
  if (!plan || Data::within(chain, plan->chains.size()) == k_none) return false;
  m_data->animator.effects->tune(*plan, chain,
                                 {settings.inertia, settings.damping, settings.elasticity, settings.stiffness});
  m_data->animator.effects->enable(*plan, chain, settings.enabled);
  return true;
}

bool Animator::set_ik_goal(int limb, const std::array<float, 3>& position, float weight) {
  std::optional<procedural::State>& state = m_data->animator.effects;
  if (!state || Data::within(limb, state->goals.size()) == k_none ||
      !(glm::length(to_vector(position)) < runtime::k_largest_float))
    return false;
  state->goals[limb] = {to_vector(position), static_cast<float>(within(weight, 0, 1))};
  return true;
}

GaitSettings Animator::gait() const {
  const std::optional<procedural::State>& state = m_data->animator.effects;
  if (!state) return {};
  const glm::vec4 own(state->stride.tuning.threshold, state->stride.tuning.variation, state->stride.tuning.time,
                      state->stride.tuning.height);
  return {own[0], own[1], own[2], own[3], state->stride.is_paused};
}

bool Animator::set_gait(const GaitSettings& settings) {
  const std::optional<procedural::Plan>& plan = m_data->program().effects;
  if (!plan || plan->gait.legs.empty()) return false;
  procedural::Stride& stride = m_data->animator.effects->stride;
  stride.tuning = {within(settings.step_threshold, 0, 1e6), within(settings.step_variation, 0, 1e6),
                   within(settings.step_time, 0.02, 60), within(settings.step_height, 0, 1e6)};
  stride.is_paused = settings.paused;
  return true;
}

float Animator::overreach() const {
  return m_data->animator.effects ? static_cast<float>(m_data->animator.effects->overreach) : 0;
}

void Animator::add_step(std::function<void(Pose&, float)> step, StepOrder order) {
  const auto run = [own = std::move(step)](float* values, std::span<const int> parents, float seconds) {
    Pose pose(values, parents);
    own(pose, seconds);
  };
  m_data->animator.add_step({run, order == StepOrder::before_effects});
}

}  // namespace sinew
