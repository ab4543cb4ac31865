// The poses of a vector's worth of characters. Compiled once for each Highway target, hence the guard.
#if defined(SINEW_CROWD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_CROWD_INL
#undef SINEW_CROWD_INL
#else
#define SINEW_CROWD_INL
#endif

#include <algorithm>

#include "worker/procedural/kernel.hpp"
#include "worker/rig/flat_pose.hpp"
#include "worker/rig/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::procedural::HWY_NAMESPACE {

using namespace rig::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace): this target's vector maths

HWY_INLINE Floats get(const Each& row) { return load(row.data()); }
HWY_INLINE void set(Each& row, Floats value) { store(value, row.data()); }

HWY_INLINE Vectors get_vectors(const Each* rows, size_t stride = 1) {
  return {get(rows[0]), get(rows[stride]), get(rows[2 * stride])};
}

HWY_INLINE Rotations get_rotations(const Each* rows, size_t stride = 1) {
  return {get(rows[0]), get(rows[stride]), get(rows[2 * stride]), get(rows[3 * stride])};
}

HWY_INLINE void set(Each* rows, const Vectors& v, size_t stride = 1) {
  set(rows[0], v.x);
  set(rows[stride], v.y);
  set(rows[2 * stride], v.z);
}

HWY_INLINE void set(Each* rows, const Rotations& q, size_t stride = 1) {
  set(rows, Vectors{q.x, q.y, q.z}, stride);
  set(rows[3 * stride], q.w);
}

// Four floats from each of four places become the first of each, the second of each, and so on.
HWY_INLINE void transpose(const std::array<const float*, 4>& from, const std::array<float*, 4>& to) {
  const hn::FixedTag<float, 4> four;
  const auto a = hn::LoadU(four, from[0]);
  const auto b = hn::LoadU(four, from[1]);
  const auto c = hn::LoadU(four, from[2]);
  const auto d = hn::LoadU(four, from[3]);
  const auto low_ac = hn::InterleaveLower(four, a, c);
  const auto low_bd = hn::InterleaveLower(four, b, d);
  const auto high_ac = hn::InterleaveUpper(four, a, c);
  const auto high_bd = hn::InterleaveUpper(four, b, d);
  hn::StoreU(hn::InterleaveUpper(four, high_ac, high_bd), four, to[3]);
  hn::StoreU(hn::InterleaveLower(four, high_ac, high_bd), four, to[2]);
  hn::StoreU(hn::InterleaveUpper(four, low_ac, low_bd), four, to[1]);
  hn::StoreU(hn::InterleaveLower(four, low_ac, low_bd), four, to[0]);
}

// Each lane's own array. `each_four` calls its argument with every offset to move four floats at.
template <typename Float>
struct Arrays {
  Arrays(Float* const* all, size_t used, size_t offset = 0) : count(used) {
    // Spare lanes repeat the last, whose own floats are then written after theirs.
    for (size_t i = 0; i < k_lanes; ++i) starts[i] = all[std::min(i, count - 1)] + offset;
  }

  template <typename EachFour>
  HWY_INLINE void to_rows(Each* rows, EachFour each_four) const {
    for (size_t i = 0; i < count; i += 4) {
      each_four([=, a = starts[i], b = starts[i + 1], c = starts[i + 2], d = starts[i + 3]](size_t at) HWY_ATTR {
        transpose({a + at, b + at, c + at, d + at},
                  {&rows[at][i], &rows[at + 1][i], &rows[at + 2][i], &rows[at + 3][i]});
      });
    }
  }

  template <typename EachFour>
  HWY_INLINE void from_rows(const Each* rows, EachFour each_four) const {
    for (size_t i = 0; i < count; i += 4) {
      each_four([=, a = starts[i], b = starts[i + 1], c = starts[i + 2], d = starts[i + 3]](size_t at) HWY_ATTR {
        transpose({&rows[at][i], &rows[at + 1][i], &rows[at + 2][i], &rows[at + 3][i]},
                  {a + at, b + at, c + at, d + at});
      });
    }
  }

  std::array<Float*, k_lanes> starts{};
  size_t count;
};

// Works out a joint's place in the world when it is first asked for.
class Crowd {
 public:
  static constexpr size_t k_space_rows = 12;

  Crowd(const Plan& plan, Stage& stage, const Rotations& facing) : m_plan(plan), m_stage(stage) {
    keep(rig::k_no_joint, Space::of(broadcast(Vec3(0)), facing));
    for (const int joint : plan.read) stage.has_space[joint + 1] = 0;
  }

  HWY_INLINE int parent(int joint) const { return m_plan.parents[joint]; }
  HWY_INLINE Vectors translation(int joint) const {
    return get_vectors(&m_stage.locals[rig::translation_slot(joint)], rig::k_block);
  }
  HWY_INLINE Rotations rotation(int joint) const {
    return get_rotations(&m_stage.locals[rig::rotation_slot(joint)], rig::k_block);
  }
  HWY_INLINE Vectors scale(int joint) const {
    return get_vectors(&m_stage.locals[rig::scale_slot(joint)], rig::k_block);
  }

  // Also of k_no_joint, which is the object.
  HWY_INLINE Space space(int joint) {
    if (m_stage.has_space[joint + 1] == 0) find_space(joint);
    const Each* rows = &m_stage.spaces[(joint + 1) * k_space_rows];
    return {get_vectors(rows), get_vectors(rows + 3), get_vectors(rows + 6), get_vectors(rows + 9)};
  }

  HWY_INLINE Vectors place(const rig::Anchor& anchor) {
    Space own = space(anchor.joint);
    return anchor.offset == Vec3(0) ? own.origin : own.origin + own.apply(broadcast(anchor.offset));
  }

  // Where an anchor at or below a joint is in that joint's own space.
  HWY_INLINE Vectors within(int joint, const rig::Anchor& anchor) const {
    Vectors point = broadcast(anchor.offset);
    for (int own = anchor.joint; own != joint; own = parent(own)) {
      const bool is_origin = own == anchor.joint && anchor.offset == Vec3(0);
      point = is_origin ? translation(own) : translation(own) + rotation(own) * scaled(point, scale(own));
    }
    return point;
  }

  // The places of the joint and those below it must have been forgotten.
  HWY_INLINE void set_rotation(int joint, Flags where, const Rotations& value) {
    set(&m_stage.locals[rig::rotation_slot(joint)], select(where, value, rotation(joint)), rig::k_block);
  }

  void forget_from(int joint) {
    m_stage.has_space[joint + 1] = 0;
    for (auto own = std::ranges::upper_bound(m_plan.read, joint); own != m_plan.read.end(); ++own)
      m_stage.has_space[*own + 1] &= m_stage.has_space[parent(*own) + 1];
  }

  // By a rotation in the world. A reflection above the joint reverses its axis.
  HWY_INLINE void turn(int joint, Flags where, const Rotations& by) {
    Space above = space(parent(joint));
    Vectors axis = above.unapply({by.x, by.y, by.z});
    const Floats size = hn::CopySignToAbs(hn::Sqrt(dot(above.x, above.x)), dot(cross(above.x, above.y), above.z));
    forget_from(joint);
    set_rotation(joint, hn::And(where, hn::Gt(hn::Abs(size), splat(0))),
                 unit(Rotations{axis.x, axis.y, axis.z, by.w * size}) * rotation(joint));
  }

 private:
  HWY_INLINE void keep(int joint, const Space& own) {
    Each* rows = &m_stage.spaces[(joint + 1) * k_space_rows];
    set(rows, own.origin);
    set(rows + 3, own.x);
    set(rows + 6, own.y);
    set(rows + 9, own.z);
    m_stage.has_space[joint + 1] = 1;
  }

  HWY_NOINLINE void find_space(int joint) {
    keep(joint, space(parent(joint)).child(translation(joint), rotation(joint), scale(joint)));
  }

  const Plan& m_plan;
  Stage& m_stage;
};

}  // namespace sinew::procedural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
