#include "worker/runtime/curves.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

namespace sinew::runtime {
namespace {

using humanoid::k_curves_a_transform;
using rig::Quat;
using rig::Vec4;

// Unlike to_rotation, this keeps its length, so that a product with it is as smooth as the curve.
Quat as_quaternion(const Vec4& v) { return {v.w, v.x, v.y, v.z}; }

template <typename Change>
void change(rig::Splines& track, std::vector<double> breaks, Change to_value) {
  merge_breaks(track, breaks);
  track = rig::fit(breaks, track.size(), [&](double time) { return to_value(values_at(track, time), time); });
}

}  // namespace

void Curves::set_vector(Slot slot, rig::Splines components) {
  for (Slot c = 0; c < 3; ++c) set_number(slot + c * k_block, std::move(components[c]));
}

void set_muscles(const Layout& layout, const MuscleSplines& muscles, bool has_foot_ik, Curves& curves) {
  const auto spline_of = [&](size_t curve) {
    const auto entry = muscles.find(curve);
    return entry == muscles.end() ? rig::Spline::constant(0) : entry->second;
  };
  has_foot_ik = has_foot_ik && muscles.contains(k_curves_a_transform) && muscles.contains(2 * k_curves_a_transform);
  for (size_t first = 0; first <= 2 * k_curves_a_transform; first += k_curves_a_transform) {
    rig::Splines& rotation = curves.tracks[{layout.curve_slot(first + 3), Kind::rotation}];
    for (size_t c = 0; c < k_curves_a_transform; ++c) {
      rig::Spline spline = first == 0 || has_foot_ik ? spline_of(first + c) : rig::Spline::constant(0);
      if (c >= 3) {
        rotation.push_back(std::move(spline));
      } else {
        curves.set_number(layout.curve_slot(first + c), std::move(spline));
      }
    }
  }
  for (const humanoid::Side side : humanoid::k_sides)
    curves.set_number(layout.foot_ik_slot(side), rig::Spline::constant(has_foot_ik ? 1 : 0));
  const bool translates = layout.fit && layout.figure.character->avatar.settings.has_translation_dof;
  for (size_t curve = humanoid::k_first_muscle_curve; curve < humanoid::k_curve_slots; ++curve) {
    if (curve < humanoid::k_curve_count || translates) curves.set_number(layout.curve_slot(curve), spline_of(curve));
  }
}

std::vector<rig::Transform> to_figure_space(const Figure& figure, std::vector<rig::Transform> root_path) {
  const Quat placed = figure.character ? figure.character->origin.placement.rotation : rig::k_identity;
  const double scale = figure.character ? figure.character->avatar.human_scale() : 1;
  for (rig::Transform& root : root_path) {
    root = {rig::mirror_x(rig::inverse(placed) * root.translation * scale),
            rig::mirror_x(rig::inverse(placed) * root.rotation * placed)};
  }
  return root_path;
}

rig::Transform point_on(std::span<const rig::Transform> path, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(path.size() - 1);
  const rig::Transform& from = path[static_cast<size_t>(place)];
  const rig::Transform& to = path[std::min(static_cast<size_t>(place) + 1, path.size() - 1)];
  const double u = place - std::floor(place);
  const double toward = glm::dot(from.rotation, to.rotation) < 0 ? -u : u;
  return {glm::mix(from.translation, to.translation, u),
          glm::normalize(from.rotation * (1 - u) + to.rotation * toward)};
}

void blend_loop(Curves& curves) {
  const double length = curves.timeline.length;
  for (auto& [channel, track] : curves.tracks) {
    const Vec4 first = values_at(track, 0);
    const Vec4 last = values_at(track, length);
    if (first == last || channel.kind == Kind::choice) continue;
    const Quat gap = rig::inverse(to_rotation(last)) * to_rotation(first);
    change(track, {0, length}, [&, kind = channel.kind](const Vec4& value, double time) {
      const double share = std::clamp(time / length, 0.0, 1.0);
      return kind == Kind::number ? value + (first - last) * share
                                  : to_components(as_quaternion(value) * glm::slerp(rig::k_identity, gap, share));
    });
  }
}

void subtract(const Layout& layout, const Curves& reference, double time, Curves& curves) {
  for (size_t curve = k_curves_a_transform; layout.has_muscles && curve < humanoid::k_first_muscle_curve; ++curve) {
    for (const Kind kind : {Kind::number, Kind::rotation}) curves.tracks.erase({layout.curve_slot(curve), kind});
  }
  for (const humanoid::Side side : humanoid::k_sides) {
    if (layout.has_muscles) curves.tracks.erase({layout.foot_ik_slot(side), Kind::number});
  }
  for (auto& [channel, track] : curves.tracks) {
    if (channel.kind == Kind::choice) continue;
    const auto other = reference.tracks.find(channel);
    const Vec4 base = other == reference.tracks.end() ? values_at(track, 0) : values_at(other->second, time);
    const Quat back = rig::inverse(to_rotation(base));
    change(track, {}, [&, kind = channel.kind](const Vec4& value, double /*time*/) {
      return kind == Kind::number ? value - base : to_components(back * as_quaternion(value));
    });
  }
  curves.timeline.root_path.clear();
}

}  // namespace sinew::runtime
