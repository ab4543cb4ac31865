#include "worker/jobs/effect_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/jobs/requirement.hpp"
#include "worker/procedural/shaping.hpp"
#include "worker/rig/placing.hpp"
#include "worker/rig/reduction.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::jobs {
namespace {

using procedural::Limb;
using rig::Vec3;

Vec3 vector_of(const Options& record, std::string_view key) {
  const auto& numbers = record.get<NumberList>(key);
  return numbers.empty() ? Vec3(0) : Vec3(numbers[0], numbers[1], numbers[2]);
}

class Resolver {
 public:
  Resolver(const Options& options, const EffectSubject& subject)
      : m_options(options), m_subject(subject), m_own(subject.model.skeleton), m_index(m_own) {
    m_result.skeleton = m_own;
    rig::Appearance none;
    rig::reframe(m_result.skeleton, none, {subject.upright});
    m_reset_distance = 2 * procedural::size_of(m_own);
  }

  ResolvedEffects run() {
    add_gait();
    for (const Options& record : m_options.get<Records>("ik")) {
      m_result.effects.reaches.push_back({limb(record),
                                          {vector_of(record, "goal"), static_cast<float>(record.get<double>("weight"))},
                                          record.has("goal_joint") ? joint(record, "goal_joint") : rig::k_no_joint,
                                          static_cast<float>(record.get<double>("softness"))});
    }
    add_planted_feet();
    add_chains();
    return std::move(m_result);
  }

 private:
  [[noreturn]] void fail(const Options& owner, std::string_view key, std::string message, std::string hint = {}) const {
    throw InputError("effect", owner.origin_of(key, m_subject.path), std::move(message), std::move(hint));
  }

  std::string name_of(int own) const { return shorten(m_own[own].name); }

  std::vector<int> candidates(const std::string& name) const {
    std::vector<int> found = rig::find_joints(m_own, name);
    if (!found.empty()) return found;
    int loose = m_index.find(name);
    if (const auto bone = humanoid::find_bone(name); loose == rig::k_no_joint && bone && m_subject.character != nullptr)
      loose = m_subject.character->avatar.map[*bone];
    return loose == rig::k_no_joint ? found : std::vector{loose};
  }

  int joint(const Options& record, std::string_view key, const std::string& name) const {
    const std::vector<int> found = candidates(name);
    if (found.empty()) {
      const std::string typo = did_you_mean(name, rig::joint_labels(m_own));
      fail(record, key, fmt::format("{} has no joint `{}`", m_subject.path, shorten(name)),
           typo.empty() ? "`sinew inspect` lists its joints" : typo);
    }
    if (found.size() > 1) {
      fail(record, key, fmt::format("{} joints are called `{}`", found.size(), shorten(name)),
           fmt::format("write a path, such as `{}`", rig::joint_path(m_own, found[0])));
    }
    return found[0];
  }

  int joint(const Options& record, std::string_view key) const {
    return joint(record, key, record.get<std::string>(key));
  }

  void require_below(const Options& record, std::string_view key, int lower, int upper) const {
    if (lower == upper || !rig::descends_from(m_own, lower, upper))
      fail(record, key, fmt::format("`{}` is not below `{}`", name_of(lower), name_of(upper)));
  }

  // A name can hold a colon too, so ROOT:TIP is split where that names the most joints.
  std::pair<int, int> ends_of(const Options& record) const {
    const auto& text = record.get<std::string>("root");
    if (record.has("tip")) return {joint(record, "root"), joint(record, "tip")};
    if (!rig::find_joints(m_own, text).empty()) return {joint(record, "root"), rig::k_no_joint};
    size_t best = std::string::npos;
    int most = -1;
    for (size_t at = text.find(':'); at != std::string::npos; at = text.find(':', at + 1)) {
      const int count =
          (candidates(text.substr(0, at)).empty() ? 0 : 1) + (candidates(text.substr(at + 1)).empty() ? 0 : 1);
      if (count > most) std::tie(most, best) = std::pair(count, at);
    }
    if (best == std::string::npos) return {joint(record, "root"), rig::k_no_joint};
    return {joint(record, "root", text.substr(0, best)), joint(record, "root", text.substr(best + 1))};
  }

  void add_chain(const Options& record, const std::vector<rig::Collider>& colliders, double metre) {
    constexpr double k_earth = 9.81;
    const auto [root, tip] = ends_of(record);
    if (tip != rig::k_no_joint) require_below(record, record.has("tip") ? "tip" : "root", tip, root);
    const auto share = [&](std::string_view key) { return static_cast<float>(record.get<double>(key)); };
    procedural::Chain chain{{procedural::link_joints(m_own, root, tip, record.get<double>("tip_length")), colliders},
                            {share("inertia"), share("damping"), share("elasticity"), share("stiffness")},
                            record.find<double>("reset_distance").value_or(m_reset_distance)};
    if (chain.links.empty())
      fail(record, "root", fmt::format("`{}` has no bone below it to swing", name_of(root)),
           "give it an end with `tip_length`");
    for (rig::SpringLink& link : chain.links) {
      link.radius = record.get<double>("thickness");
      link.gravity = {0, -k_earth * metre * record.get<double>("gravity"), 0};
    }
    m_result.effects.chains.push_back(std::move(chain));
  }

  void add_chains() {
    constexpr size_t k_most_work = 200'000;
    const bool has_springs = m_options.get<bool>("spring_bones");
    if (has_springs && m_subject.model.springs.empty())
      fail(m_options, "spring_bones", fmt::format("{} has no spring bones", m_subject.path));
    for (size_t i = 0; has_springs && i < m_subject.model.springs.size(); ++i)
      m_result.effects.chains.push_back({m_subject.model.springs[i], {0, 0, 0, 0}, m_reset_distance});
    std::vector<rig::Collider> colliders;
    for (const Options& record : m_options.get<Records>("colliders")) {
      const rig::Anchor start{joint(record, "joint"), vector_of(record, "offset")};
      const rig::Anchor end{record.has("end_joint") ? joint(record, "end_joint") : start.joint,
                            vector_of(record, "end_offset")};
      colliders.push_back(
          {start, record.has("end_joint") || record.has("end_offset") ? end : start, record.get<double>("radius")});
    }
    const double metre = rig::metre_of(m_subject.model);
    for (const Options& record : m_options.get<Records>("bone_chains")) add_chain(record, colliders, metre);
    size_t work = 0;
    for (const procedural::Chain& chain : m_result.effects.chains)
      work += chain.links.size() * (1 + chain.colliders.size());
    if (work > k_most_work)
      throw InputError("limit", {m_subject.path},
                       fmt::format("chains may have {} pairs of a bone and a collider", k_most_work));
  }

  // A human's knees go forwards, and its elbows back.
  Vec3 usual_bend(const Limb& own) const {
    if (m_subject.character == nullptr) return Vec3(0);
    const auto& [avatar, origin] = *m_subject.character;
    const Vec3 forward = rig::inverse(rig::mirror_x(origin.placement.rotation)) * rig::k_z_axis;
    for (const humanoid::Side side : humanoid::k_sides) {
      if (own.middle == avatar.map[on_side(humanoid::left_lower_leg, side)]) return forward;
      if (own.middle == avatar.map[on_side(humanoid::left_lower_arm, side)]) return -forward;
    }
    return Vec3(0);
  }

  Limb with_bend(Limb own, const Options& owner, std::string_view key) const {
    const Vec3 usual = usual_bend(own) != Vec3(0) ? usual_bend(own) : rig::inverse(m_subject.upright) * own.pole;
    const std::optional<Vec3> bend = procedural::find_bend(m_own, m_subject.model.clips, own, usual);
    if (!bend) {
      fail(owner, key,
           fmt::format("the limb is straight at `{}`, so it is not known which way it bends", name_of(own.middle)),
           "give it a `pole` that is not along it");
    }
    own.bend = *bend;
    return own;
  }

  Limb limb(const Options& record) const {
    Limb own{.end = joint(record, "effector"), .pole = vector_of(record, "pole")};
    const auto above = [&](std::string_view key, int lower) {
      const int upper = record.has(key) ? joint(record, key) : m_own[lower].parent;
      if (upper == rig::k_no_joint)
        fail(record, "effector", fmt::format("`{}` needs two joints above it", name_of(own.end)));
      require_below(record, key, lower, upper);
      return upper;
    };
    own.middle = above("middle", own.end);
    own.upper = above("upper", own.middle);
    return with_bend(own, record, "effector");
  }

  std::vector<Limb> legs(std::string_view key) const {
    std::vector<Limb> limbs;
    for (const Options& record : m_options.get<Records>(key)) {
      const Limb own = limb(record);
      for (const Limb& other : limbs) {
        if (rig::descends_from(m_own, own.upper, other.upper) || rig::descends_from(m_own, other.upper, own.upper))
          fail(record, "effector", fmt::format("`{}` and `{}` are on one leg", name_of(other.end), name_of(own.end)));
      }
      limbs.push_back(own);
      if (procedural::body_of(m_own, limbs) == rig::k_no_joint)
        fail(record, "effector", "the legs hang from no common joint");
    }
    return limbs;
  }

  void add_gait() {
    const std::vector<Limb> limbs = legs("legs");
    if (limbs.empty()) return;
    procedural::Gait& gait = m_result.effects.gait =
        procedural::make_gait(m_result.skeleton, limbs, static_cast<uint64_t>(m_options.get<double>("step_seed")));
    for (const auto& [key, value] : {std::pair("step_threshold", &gait.tuning.threshold),
                                     {"step_variation", &gait.tuning.variation},
                                     {"step_time", &gait.tuning.time},
                                     {"step_height", &gait.tuning.height},
                                     {"crouch", &gait.crouch}})
      *value = m_options.find<double>(key).value_or(*value);
    stand_on_floor(gait);
  }

  // A capture's rest pose often has its hips at the origin, and then only its motion shows where the floor is.
  void stand_on_floor(procedural::Gait& gait) const {
    constexpr int k_looks = 16;
    if (m_subject.model.declares_y_up || m_subject.model.clips.empty()) return;
    const rig::Clip& clip = m_subject.model.clips.front();
    double lift = INFINITY;
    for (int i = 0; i < k_looks; ++i) {
      const rig::WorldPose pose = rig::to_world(m_own, rig::pose_at(m_own, clip, clip.duration * i / k_looks));
      for (const procedural::Gait::Leg& leg : gait.legs)
        lift = std::min(lift, (m_subject.upright * pose[leg.limb.end].position).y - leg.home.y);
    }
    if (std::abs(lift) < gait.leg_length / 4) return;
    for (procedural::Gait::Leg& leg : gait.legs) leg.home.y += lift;
  }

  void add_planted_feet() {
    std::vector<Limb>& planted = m_result.planted = legs("feet");
    if (m_options.get<bool>("plant_feet") && planted.empty()) {
      if (m_subject.character == nullptr)
        fail(m_options, "plant_feet", fmt::format("{} is no humanoid", m_subject.path), "name its `feet`");
      for (const humanoid::Side side : humanoid::k_sides) {
        const auto own = [&](humanoid::Bone bone) { return m_subject.character->avatar.map[on_side(bone, side)]; };
        planted.push_back(
            with_bend({own(humanoid::left_upper_leg), own(humanoid::left_lower_leg), own(humanoid::left_foot)},
                      m_options, "plant_feet"));
      }
    }
    if (!planted.empty() && !m_result.effects.gait.legs.empty())
      fail(m_options, "legs", "`legs` are planted already", "leave out `plant_feet` and `feet`");
    for (const Limb& own : planted) m_result.effects.reaches.push_back({.limb = own, .is_foot = true});
  }

  const Options& m_options;
  const EffectSubject& m_subject;
  const rig::Skeleton& m_own;
  rig::JointIndex m_index;
  double m_reset_distance = 0;
  ResolvedEffects m_result;
};

}  // namespace

bool is_live_effect_option(std::string_view name) {
  constexpr std::array k_names = {"bone_chains", "colliders", "spring_bones", "ik", "legs", "crouch"};
  return name.starts_with("step_") || std::ranges::count(k_names, name) > 0;
}

void add_live_effect(std::string_view flag, const std::string& text, Options& options) {
  const auto option = std::ranges::find_if(option_table(), [&](const OptionInfo& known) {
    return is_live_effect_option(known.name) && (known.singular.empty() ? known.name : known.singular) == flag;
  });
  if (option == option_table().end())
    throw InputError("effect", {}, fmt::format("there is no effect `{}`", shorten(flag)));
  std::optional<std::string> problem;
  if (std::holds_alternative<Records>(option->default_value)) {
    Records records = options.get<Records>(option->name);
    problem = read_entry(*option, text, records.emplace_back());
    if (!problem) problem = check_option(*option, records);
    options.set(*option, std::move(records));
  } else {
    problem = read_record({{std::string(flag), text}}, Scope::rule, options);
  }
  if (problem) throw InputError("effect", {}, *problem);
}

Options live_effects_of(const controller::Graph& graph) {
  for (const controller::Field& entry : graph.live_effects.children) {
    if (find_option(entry.key) != nullptr && !is_live_effect_option(entry.key))
      throw InputError("effect", graph.live_effects_origin,
                       fmt::format("`{}` is an option of conversions only", entry.key));
  }
  return read_options({"", "", graph.live_effects, graph.live_effects_origin});
}

bool has_effects(const Options& options) {
  return options.get<bool>("spring_bones") || options.get<bool>("plant_feet") ||
         std::ranges::any_of(std::array{"bone_chains", "ik", "legs", "feet", "path"},
                             [&](const char* name) { return !options.get<Records>(name).empty(); });
}

ResolvedEffects resolve_effects(const Options& options, const EffectSubject& subject) {
  return Resolver(options, subject).run();
}

}  // namespace sinew::jobs
