// Bone chains: Verlet integration with position constraints. Compiled once for each Highway target, hence the guard.
//
// A particle is kept as its deviation from where the animation has it. That stays small however far the figure travels,
// and is exactly zero for a rigid chain.
#if defined(SINEW_CHAIN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_CHAIN_INL
#undef SINEW_CHAIN_INL
#else
#define SINEW_CHAIN_INL
#endif

#include "worker/procedural/crowd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::procedural::HWY_NAMESPACE {

class alignas(64) ChainSolver {
 public:
  static constexpr size_t k_link_rows = 13;
  static constexpr size_t k_collider_rows = 6;

  // The stage holds the chain's state.
  ChainSolver(const Chain& chain, Crowd& crowd, Stage& stage)
      : m_chain(chain), m_crowd(crowd), m_stage(stage), m_is_on(hn::Gt(get(stage.state[k_enabled_float]), splat(0))) {
    m_is_pushed = std::ranges::any_of(chain.links, [](const rig::SpringLink& link) { return link.push > 0; });
    if (!has_centre()) return;
    m_centre = crowd.space(chain.centre);
    m_centre = {m_centre.origin, unit(m_centre.x), unit(m_centre.y), unit(m_centre.z)};
  }

  // An update that ends between two steps shows a part of the next, and keeps nothing of it.
  void run(Floats owed, const Vectors& shift, const Vectors& travel) {
    observe(shift, travel);
    for (; !hn::AllFalse(Tag(), hn::Gt(owed, splat(0))); owed = hn::Max(owed - splat(1), splat(0))) advance(owed);
    aim();
  }

 private:
  // What lasts: where the animation had the tail at the last step, the deviation, and its movement in that step.
  enum StateRow : uint8_t { animated_then = 0, deviation = 3, velocity = 6 };
  enum LinkRow : uint8_t { animated_now = 0, bone = 3, shown = 6, swing = 9 };

  HWY_INLINE Each* state(size_t link) const { return &m_stage.state[k_chain_header + k_link_floats * link]; }
  HWY_INLINE Each* rows(size_t link) const { return &m_stage.links[k_link_rows * link]; }
  HWY_INLINE bool has_centre() const { return m_chain.centre != rig::k_no_joint; }
  HWY_INLINE Vectors seen(const Vectors& point) const {
    return has_centre() ? m_centre.unapply(point - m_centre.origin) : point;
  }

  HWY_INLINE Vectors carried(const rig::SpringLink& link) const {
    return link.parent < 0 ? broadcast(Vec3(0)) : get_vectors(rows(link.parent) + shown);
  }

  void observe(const Vectors& shift, const Vectors& travel) {
    Vectors none = broadcast(Vec3(0));
    Vectors moved = has_centre() ? none : travel * get(m_stage.state[0]) - shift;
    Vectors jump = seen(m_crowd.place(m_chain.links[0].tail)) - get_vectors(state(0) + animated_then) +
                   (has_centre() ? none : shift);
    const Flags goes_on = hn::And(hn::And(m_is_on, hn::Gt(get(m_stage.state[k_started_float]), splat(0))),
                                  hn::Le(dot(jump, jump), broadcast(m_chain.reset_distance * m_chain.reset_distance)));
    set(m_stage.state[k_started_float], get(m_stage.state[k_enabled_float]));
    for (size_t i = 0; i < m_chain.links.size(); ++i) {
      const rig::SpringLink& link = m_chain.links[i];
      Vectors head = seen(m_crowd.place({link.joint}));
      Vectors tail = seen(m_crowd.place(link.tail));
      Vectors kept = select(goes_on, get_vectors(state(i) + deviation), none);
      set(rows(i) + animated_now, tail);
      set(rows(i) + bone, tail - head);
      set(rows(i) + shown, kept);
      set(state(i) + animated_then, select(goes_on, get_vectors(state(i) + animated_then) + moved, tail));
      set(state(i) + deviation, kept);
      set(state(i) + velocity, select(goes_on, get_vectors(state(i) + velocity), none));
    }
    for (size_t i = 0; i < m_chain.colliders.size(); ++i) {
      Vectors start = seen(m_crowd.place(m_chain.colliders[i].start));
      set(&m_stage.colliders[k_collider_rows * i], start);
      set(&m_stage.colliders[k_collider_rows * i + 3], seen(m_crowd.place(m_chain.colliders[i].end)) - start);
    }
  }

  // Moves a bone's end out of each collider, to the nearest place that keeps its length.
  HWY_INLINE Vectors collide(const rig::SpringLink& link, const Vectors& head, Vectors own,
                             Floats length_squared) const {
    for (size_t i = 0; i < m_chain.colliders.size(); ++i) {
      Vectors start = get_vectors(&m_stage.colliders[k_collider_rows * i]) - head;
      Vectors axis = get_vectors(&m_stage.colliders[k_collider_rows * i + 3]);
      const Floats along = dot(own - start, axis) / hn::Max(dot(axis, axis), splat(1e-30F));
      Vectors centre = start + axis * hn::Min(hn::Max(along, splat(0)), splat(1));
      const Floats radius = broadcast(m_chain.colliders[i].radius + link.radius);
      const Flags is_inside = hn::Lt(dot(own - centre, own - centre), radius * radius);
      if (hn::AllFalse(Tag(), is_inside)) continue;
      const Floats nearness = inverse_length(dot(centre, centre));
      Vectors towards = centre * nearness;
      const Floats depth = hn::Max((length_squared - radius * radius + dot(centre, centre)) * splat(0.5F) * nearness,
                                   hn::Neg(hn::Sqrt(length_squared)));
      // One that points straight at the centre leaves by any side.
      Vectors side = own + broadcast(Vec3(1, 2, 3) * 1e-6) * radius;
      Vectors out = unit(side - towards * dot(side, towards));
      own = select(hn::And(is_inside, hn::Gt(dot(centre, centre), splat(1e-20F))),
                   towards * depth + out * hn::Sqrt(hn::Max(length_squared - depth * depth, splat(0))), own);
    }
    return own;
  }

  void advance(Floats owed) {
    constexpr double k_step_squared = 1 / (rig::k_step_rate * rig::k_step_rate);
    const Floats share = hn::Min(owed, splat(1));
    const Floats squared = share * share;
    const Floats of_way = share / hn::Max(owed, splat(1e-9F));
    const Flags is_active = hn::Gt(owed, splat(0));
    const Flags is_whole = hn::Ge(owed, splat(1));
    const Floats damping = get(m_stage.state[1]);
    const Floats looseness = splat(1) - get(m_stage.state[2]) * squared;
    const Floats slack = splat(2) - splat(2) * get(m_stage.state[3]);
    for (size_t i = 0; i < m_chain.links.size(); ++i) {
      const rig::SpringLink& link = m_chain.links[i];
      Vectors then = get_vectors(state(i) + animated_then);
      Vectors now = get_vectors(rows(i) + animated_now);
      Vectors animated = get_vectors(rows(i) + bone);
      Vectors movement = (now - then) * of_way;
      Vectors before = get_vectors(state(i) + deviation) - movement;
      Vectors speed = get_vectors(state(i) + velocity);
      Vectors above = carried(link);

      Vectors force = broadcast(link.gravity * k_step_squared);
      if (has_centre()) force = m_centre.unapply(force);
      Rotations swung =
          m_is_pushed && link.parent >= 0 ? get_rotations(rows(link.parent) + swing) : broadcast(rig::k_identity);
      Vectors at_rest = m_is_pushed ? swung * unit(animated) : animated;
      if (m_is_pushed) force = force + at_rest * broadcast(link.push * k_step_squared);
      const Floats kept = share - hn::Min(damping + broadcast(link.drag), splat(1)) * squared;
      Vectors away = (before + speed * kept + force * squared - above) * looseness;

      const Floats length_squared = dot(animated, animated);
      const Floats limit = slack * slack * length_squared / hn::Max(dot(away, away), splat(1e-30F));
      Vectors own = animated + away * hn::Sqrt(hn::Min(limit, splat(1)));
      own = own * hn::Sqrt(length_squared / hn::Max(dot(own, own), length_squared * splat(1e-20F) + splat(1e-30F)));
      own = collide(link, now - animated + above, own, length_squared);
      if (m_is_pushed) set(rows(i) + swing, arc(at_rest, unit(own)) * swung);

      // Adding and taking away a trifle stops a dying motion short of denormal numbers, which are slow.
      Vectors trifle = broadcast(Vec3(1e-8));
      Vectors after = (own - animated + above + trifle) - trifle;
      set(rows(i) + shown, select(is_active, after, get_vectors(rows(i) + shown)));
      set(state(i) + animated_then, select(is_whole, then + movement, then));
      set(state(i) + deviation, select(is_whole, after, get_vectors(state(i) + deviation)));
      set(state(i) + velocity, select(is_whole, after - before, speed));
    }
  }

  // Turns each joint by the shortest arc, in its parent's space.
  void aim() {
    for (const rig::SpringLink& link : m_chain.links) {
      if (link.parent < 0) m_crowd.forget_from(link.joint);
    }
    for (size_t i = 0; i < m_chain.links.size(); ++i) {
      const rig::SpringLink& link = m_chain.links[i];
      Vectors wanted = get_vectors(rows(i) + bone) + get_vectors(rows(i) + shown) - carried(link);
      if (has_centre()) wanted = m_centre.apply(wanted);
      wanted = m_crowd.space(m_crowd.parent(link.joint)).unapply(wanted);
      Rotations rotation = m_crowd.rotation(link.joint);
      Vectors present = rotation * scaled(m_crowd.within(link.joint, link.tail), m_crowd.scale(link.joint));
      const Flags has_length = hn::Gt(dot(wanted, wanted) * dot(present, present), splat(0));
      m_crowd.set_rotation(link.joint, hn::And(m_is_on, has_length), arc(unit(present), unit(wanted)) * rotation);
    }
  }

  Space m_centre{};
  const Chain& m_chain;
  Crowd& m_crowd;
  Stage& m_stage;
  Flags m_is_on;
  bool m_is_pushed = false;
};

}  // namespace sinew::procedural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
