#include "worker/scenario/readings.hpp"

#include <fmt/core.h>

#include "worker/base/text.hpp"
#include "worker/rig/euler.hpp"
#include "worker/scenario/names.hpp"

namespace sinew::scenario {

rig::Transform to_unity(const runtime::Figure& figure, const rig::Transform& transform) {
  return {rig::mirror_x(transform.translation) * figure.scale, rig::mirror_x(transform.rotation), transform.scale};
}

rig::Transform place_of(const runtime::Animator& animator, size_t joint) {
  const runtime::Layout& layout = animator.program().layout;
  rig::Transform place;
  for (int above = static_cast<int>(joint); above != rig::k_no_joint; above = layout.parents[above]) {
    const rig::Transform local = rig::transform_at(animator.pose(), above);
    place = {local.translation + local.rotation * (local.scale * place.translation), local.rotation * place.rotation};
  }
  return to_unity(layout.figure, place);
}

double value_of(const runtime::Animator& animator, const std::string& path, const std::string& property) {
  const runtime::Program& program = animator.program();
  const controller::Curve curve{.path = path, .property = property, .class_id = controller::k_transform};
  if (!runtime::moves_joint(curve) || program.layout.find_channel(path, property) != nullptr)
    return animator.pose()[channel_named(program, path, property).slot];
  const auto [position, rotation, scale] =
      to_unity(program.layout.figure, rig::transform_at(animator.pose(), joint_named(program, path)));
  const auto axis = static_cast<int>(std::string_view("xyzw").find(property.back()));
  if (property.starts_with("m_LocalRotation")) return rig::Vec4(rotation.x, rotation.y, rotation.z, rotation.w)[axis];
  if (property.starts_with("m_LocalPosition")) return position[axis];
  return property.starts_with("m_LocalScale") ? scale[axis]
                                              : rig::to_euler(glm::normalize(rotation), rig::k_zxy, rig::Vec3(0))[axis];
}

double muscle_of(const runtime::Animator& animator, const std::string& name) {
  const runtime::Layout& layout = animator.program().layout;
  const std::optional<size_t> curve = humanoid::find_curve(name);
  if (!layout.has_muscles) throw InputError("unknown-name", {}, "the controller plays no humanoid clip");
  if (curve) return animator.pose()[layout.curve_slot(*curve)];
  std::vector<std::string> names;
  for (size_t i = 0; i < humanoid::k_curve_count; ++i) names.push_back(humanoid::curve_attribute(i));
  throw InputError("unknown-name", {}, fmt::format("there is no muscle `{}`", shorten(name)),
                   did_you_mean(name, names));
}

}  // namespace sinew::scenario
