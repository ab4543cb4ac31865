#pragma once

#include <glm/ext/matrix_double3x3.hpp>
#include <glm/ext/quaternion_double.hpp>
#include <glm/ext/quaternion_geometric.hpp>
#include <glm/ext/vector_double3.hpp>
#include <glm/ext/vector_double4.hpp>
#include <glm/geometric.hpp>

// Double-precision maths for work that is done once a rig. Work done once a frame uses lanes-inl.hpp.
namespace sinew::rig {

using Vec3 = glm::dvec3;
using Vec4 = glm::dvec4;
using Quat = glm::dquat;  // Constructed as (w, x, y, z). `a * b` applies b first.

inline constexpr Quat k_identity(1, 0, 0, 0);
inline constexpr Vec3 k_x_axis(1, 0, 0);
inline constexpr Vec3 k_y_axis(0, 1, 0);
inline constexpr Vec3 k_z_axis(0, 0, 1);

// Scales, then rotates, then translates.
struct Transform {
  Vec3 translation{0};
  Quat rotation = k_identity;
  Vec3 scale{1};
};

// The scaled axes.
glm::dmat3 basis_of(const Transform& transform);

// The zero vector stays zero.
Vec3 unit(const Vec3& v);
Quat inverse(const Quat& unit_rotation);

// The part of `v` at right angles to the unit vector `axis`.
Vec3 reject(const Vec3& v, const Vec3& axis);

// The shortest rotation between two directions of any length; the identity if either is zero.
Quat arc(const Vec3& from, const Vec3& to);

// The rotation whose matrix has these orthonormal columns.
Quat from_axes(const Vec3& x, const Vec3& y, const Vec3& z);

// Splits a column-major 4x4 matrix without shear. A reflection becomes a negative x scale.
Transform decompose(const double* matrix);

// The signed coordinate axis closest to `v`.
Vec3 nearest_axis(const Vec3& v);

double degrees_between(const Vec3& a, const Vec3& b);
double degrees_of(const Quat& rotation);

// Converts between right-handed and left-handed space.
Vec3 mirror_x(const Vec3& v);
Quat mirror_x(const Quat& q);

}  // namespace sinew::rig
