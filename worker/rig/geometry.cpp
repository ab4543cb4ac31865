#include "worker/rig/geometry.hpp"

#include <cmath>
#include <glm/gtc/quaternion.hpp>

namespace sinew::rig {

glm::dmat3 basis_of(const Transform& transform) {
  glm::dmat3 basis = glm::mat3_cast(transform.rotation);
  for (int axis = 0; axis < 3; ++axis) basis[axis] *= transform.scale[axis];
  return basis;
}

Vec3 unit(const Vec3& v) {
  const double length = glm::length(v);
  return length > 0 ? v / length : Vec3(0);
}

Quat inverse(const Quat& unit_rotation) { return glm::conjugate(unit_rotation); }

Vec3 reject(const Vec3& v, const Vec3& axis) { return v - axis * glm::dot(v, axis); }

Quat arc(const Vec3& from, const Vec3& to) {
  const Vec3 a = unit(from);
  const Vec3 b = unit(to);
  const double w = 1 + glm::dot(a, b);
  if (w < 1e-12) return {0, unit(glm::cross(a, std::abs(a.z) < 0.9 ? k_z_axis : k_x_axis))};
  return glm::normalize(Quat(w, glm::cross(a, b)));
}

Quat from_axes(const Vec3& x, const Vec3& y, const Vec3& z) {
  return glm::normalize(glm::quat_cast(glm::dmat3(x, y, z)));
}

Transform decompose(const double* matrix) {
  const auto column = [&](size_t i) { return Vec3(matrix[4 * i], matrix[4 * i + 1], matrix[4 * i + 2]); };
  const double handedness = glm::dot(glm::cross(column(0), column(1)), column(2)) < 0 ? -1 : 1;
  return {column(3), from_axes(unit(column(0)) * handedness, unit(column(1)), unit(column(2))),
          Vec3(glm::length(column(0)) * handedness, glm::length(column(1)), glm::length(column(2)))};
}

Vec3 nearest_axis(const Vec3& v) {
  const Vec3 size = glm::abs(v);
  const int i = size.y >= size.x && size.y >= size.z ? 1 : (size.z >= size.x ? 2 : 0);
  Vec3 axis(0);
  axis[i] = v[i] < 0 ? -1 : 1;
  return axis;
}

double degrees_between(const Vec3& a, const Vec3& b) {
  return glm::degrees(std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b)));
}

double degrees_of(const Quat& rotation) {
  return glm::degrees(2 * std::atan2(glm::length(Vec3(rotation.x, rotation.y, rotation.z)), std::abs(rotation.w)));
}

Vec3 mirror_x(const Vec3& v) { return {-v.x, v.y, v.z}; }

Quat mirror_x(const Quat& q) { return {q.w, q.x, -q.y, -q.z}; }

}  // namespace sinew::rig
