#include "worker/runtime/motions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "worker/runtime/loose_clip.hpp"

namespace sinew::runtime {
namespace {

using controller::Link;

Tree tree_of(const Program& program, const controller::BlendTree& own) {
  const auto float_named = [&](const std::string& name) {
    const Index index = program.find_parameter(name);
    return index != k_none && program.parameters[index].type == controller::ParameterType::floating ? index : k_none;
  };
  Tree tree{
      *own.type, {float_named(own.parameters[0]), float_named(own.parameters[1])}, {}, own.is_normalised, own.name};
  for (const controller::BlendChild& child : own.children) {
    const bool is_1d = own.type == controller::BlendType::simple_1d;
    const double x = static_cast<float>(is_1d ? child.threshold : child.position[0]);
    const double y = static_cast<float>(child.position[1]);
    tree.children.push_back(
        {{x, y}, std::sqrt(x * x + y * y), std::atan2(y, x), float_named(child.weight), child.motion != Link()});
  }
  return tree;
}

}  // namespace

std::vector<const controller::Clip*> played_clips(const controller::Graph& graph) {
  std::vector<Link> unseen;
  for (const controller::State& state : graph.states) unseen.push_back(state.motion.value_or(Link()));
  for (const controller::Layer& layer : graph.layers) {
    for (const controller::SyncedState& state : layer.synced_states) unseen.push_back(state.motion.value_or(Link()));
  }
  std::set<Link> seen;
  std::vector<const controller::Clip*> clips;
  for (size_t i = 0; i < unseen.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
    const Link link = unseen[i];
    if (!seen.insert(link).second) continue;
    if (link.kind == Link::Kind::clip)
      unseen.push_back(clips.emplace_back(&graph.clips[link.index])->additive_reference);
    if (link.kind != Link::Kind::blend_tree) continue;
    for (const controller::BlendChild& child : graph.blend_trees[link.index].children) unseen.push_back(child.motion);
  }
  return clips;
}

float bounded_speed(double speed) { return static_cast<float>(std::clamp(speed, -k_largest_float, k_largest_float)); }

MotionMaker::MotionMaker(Program& program, const Takes& takes) : m_program(program), m_takes(takes) {
  for (const controller::BlendTree& tree : program.graph.blend_trees) program.trees.push_back(tree_of(program, tree));
}

const Clip* MotionMaker::clip_of(Index index, Variant variant) {
  const controller::Clip& clip = m_program.graph.clips[index];
  const auto is_muscle = [](const controller::Curve& curve) { return muscle_curve(curve).has_value(); };
  if ((variant.is_mirrored || variant.has_foot_ik) && std::ranges::none_of(clip.curves, is_muscle))
    variant = {.is_additive = variant.is_additive};
  const Clip*& packed = m_clips[{index, variant}];
  if (packed != nullptr) return packed;
  const auto take = m_takes.find(index);
  Curves curves = take != m_takes.end() ? take->second->curves_for_state(m_program.layout)
                                        : curves_of(m_program.layout, m_program.graph, clip, variant);
  m_program.clips.push_back(pack(std::move(curves), m_budget, clip.origin));
  m_program.clips.back().name = clip.name;
  return packed = &m_program.clips.back();
}

const Motion* MotionMaker::make(Link link, Variant variant, const Location& user) {
  const Motion*& known = m_motions[{link, variant}];
  if (known != nullptr) return known;
  Motion& motion = m_program.motions.emplace_back(Motion{{Motion::Node()}});
  std::vector<std::pair<Link, Variant>> sources = {{link, variant}};
  std::set<const Footprint*> footprints;
  for (size_t i = 0; i < motion.nodes.size(); ++i) {
    const auto [source, way] = sources[i];
    if (source.kind == Link::Kind::clip) {
      const Clip* clip = motion.nodes[i].clip = clip_of(source.index, way);
      footprints.insert(&clip->footprint);
      motion.loops |= clip->timeline.loops;
      if (i == 0) motion.length = static_cast<float>(clip->timeline.duration());
    }
    if (source.kind != Link::Kind::blend_tree || m_program.trees[source.index].children.empty()) continue;
    motion.nodes[i].tree = &m_program.trees[source.index];
    motion.nodes[i].first_child = static_cast<Index>(motion.nodes.size());
    const Motion::Node parent = motion.nodes[i];
    motion.is_direct |= parent.tree->type == controller::BlendType::direct;
    m_nodes += parent.tree->children.size();
    if (m_nodes > k_most_nodes) {
      throw InputError("limit", user,
                       fmt::format("unfolded, the blend trees have more than {} children", k_most_nodes));
    }
    for (const controller::BlendChild& child : m_program.graph.blend_trees[source.index].children) {
      motion.nodes.push_back({.speed = bounded_speed(parent.speed * child.speed),
                              .cycle_offset = bounded_speed(parent.cycle_offset + child.cycle_offset)});
      sources.emplace_back(child.motion,
                           Variant{way.is_mirrored != child.is_mirrored, way.has_foot_ik, way.is_additive});
    }
  }
  motion.footprint = combine(std::vector(footprints.begin(), footprints.end()));
  m_budget.spend(motion.footprint.cover.size(), user);
  return known = &motion;
}

}  // namespace sinew::runtime
