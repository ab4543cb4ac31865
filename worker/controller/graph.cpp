#include "worker/controller/graph.hpp"

#include <algorithm>

namespace sinew::controller {

std::optional<CurveTarget> target_of(const std::string& property) {
  constexpr std::string_view k_blend_shape = "blendShape.";
  if (property == "m_IsActive") return CurveTarget::game_object;
  if (property.starts_with(k_blend_shape) && property != k_blend_shape) return CurveTarget::skinned_mesh_renderer;
  return std::nullopt;
}

std::string unity_name(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

}  // namespace sinew::controller
