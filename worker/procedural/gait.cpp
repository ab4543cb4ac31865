#include "worker/procedural/gait.hpp"

#include <glm/gtc/quaternion.hpp>
#include <numbers>

#include "worker/rig/flat_pose.hpp"
#include "worker/rig/pose.hpp"
#include "worker/rig/root_motion.hpp"

namespace sinew::procedural {
namespace {

struct Place {
  Vec3 position{0};
  Quat rotation = rig::k_identity;
  glm::dmat3 basis{1};
};

// In the model's own space.
Place place_of(const Plan& plan, const float* pose, int joint) {
  Place place;
  for (; joint != rig::k_no_joint; joint = plan.parents[joint]) {
    const Transform local = rig::transform_at(pose, joint);
    const glm::dmat3 basis = basis_of(local);
    place = {local.translation + basis * place.position, local.rotation * place.rotation, basis * place.basis};
  }
  return place;
}

}  // namespace

Transform body_place(const Plan& plan, const float* pose, const Transform& object) {
  const Place body = place_of(plan, pose, plan.gait.body);
  const Quat turn = plan.upright * body.rotation * rig::inverse(plan.gait.body_rest);
  return rig::compose(object,
                      {plan.upright * body.position * Vec3(1, 0, 1), glm::normalize(Quat(turn.w, 0, turn.y, 0))});
}

void lower(const Plan& plan, int joint, double drop, float* pose) {
  if (drop == 0) return;
  const Vec3 down = rig::inverse(plan.upright) * Vec3(0, -drop, 0);
  const rig::Slot slot = rig::translation_slot(joint);
  rig::set_vector(
      pose, slot,
      rig::vector_at(pose, slot) + rig::into_basis(place_of(plan, pose, plan.parents[joint]).basis, down, Vec3(0)));
}

bool Stride::wants_step(const Gait& gait, size_t group) const {
  for (size_t i = group; i < m_feet.size(); i += 2) {
    const Gait::Leg& leg = gait.legs[i];
    const double drift = glm::distance(rig::compose(m_body, {leg.home}).translation, m_feet[i].planted.translation);
    if (drift > std::max(tuning.threshold + tuning.variation * leg.variance, 1e-4 * gait.leg_length)) return true;
  }
  return false;
}

// As if it went on along the same arc.
Transform Stride::body_in(double seconds) const {
  if (m_last_seconds == 0) return m_body;
  const double times = seconds / m_last_seconds;
  const Quat turn = m_last_move.rotation * std::copysign(1.0, m_last_move.rotation.w);
  const double angle = std::clamp(2 * std::atan2(turn.y, turn.w) * times, -1.0, 1.0);
  return rig::compose(m_body, {glm::angleAxis(angle / 2, rig::k_y_axis) * m_last_move.translation * times,
                               glm::angleAxis(angle, rig::k_y_axis)});
}

void Stride::advance(const Gait& gait, const Transform& body, double seconds, bool may_lift,
                     const Foresight* foresight) {
  const Transform move = rig::relative(m_body, body);
  if (!m_is_started || !(glm::length(move.translation) < 3 * gait.leg_length)) {
    for (size_t i = 0; i < m_feet.size(); ++i) m_feet[i].planted = rig::compose(body, {gait.legs[i].home});
    m_is_started = true;
    m_is_swinging = false;
    m_last_seconds = 0;
  } else if (is_paused) {
    for (Foot& own : m_feet) {
      for (Transform* place : {&own.planted, &own.landing}) {
        *place = rig::compose(body, rig::relative(m_body, *place));
        place->rotation = glm::normalize(place->rotation);
      }
    }
  } else if (seconds > 0) {
    m_last_move = move;
    m_last_seconds = seconds;
  }
  m_body = body;
  if (is_paused) return;

  if (m_is_swinging) {
    // Half a step's travel further on, so that the body passes over the foot in the middle of its stance.
    m_progress = std::min(1.0, m_progress + seconds / tuning.time);
    const double ahead = (1.5 - m_progress) * tuning.time;
    const Transform future = foresight != nullptr ? foresight->body_in(ahead) : body_in(ahead);
    m_is_swinging = m_progress < 1 - 1e-6;
    for (size_t i = m_group; i < m_feet.size(); i += 2) {
      m_feet[i].landing = rig::compose(future, {gait.legs[i].home});
      if (!m_is_swinging) m_feet[i].planted = m_feet[i].landing;
    }
  }
  if (m_is_swinging || !may_lift) return;
  // The group that has waited goes first, or the other could starve it.
  const std::optional<bool> beat = foresight != nullptr ? foresight->lifts : std::nullopt;
  const bool is_others_turn = beat ? *beat : wants_step(gait, 1 - m_group);
  if (!is_others_turn && (beat || !wants_step(gait, m_group))) return;
  if (is_others_turn) m_group = 1 - m_group;
  for (Foot& own : m_feet) own.landing = own.planted;
  m_is_swinging = true;
  m_progress = 0;
  ++m_steps;
}

Transform Stride::foot(size_t leg) const {
  const auto& [planted, landing] = m_feet[leg];
  if (is_planted(leg)) return planted;
  const double share = m_progress * m_progress * (3 - 2 * m_progress);
  return {glm::mix(planted.translation, landing.translation, share) +
              Vec3(0, tuning.height * std::sin(std::numbers::pi * m_progress), 0),
          glm::slerp(planted.rotation, landing.rotation, share)};
}

}  // namespace sinew::procedural
