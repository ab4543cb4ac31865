#pragma once

#include <map>

#include "worker/controller/graph.hpp"
#include "worker/humanoid/joint_fit.hpp"
#include "worker/runtime/blocks.hpp"

namespace sinew::runtime {

using controller::Index;
using controller::k_none;

// What a controller is played on. It may be empty. Poses are in its own right-handed space and unit.
struct Figure {
  rig::Skeleton skeleton;
  std::vector<std::string> paths;  // Of each joint, from the Animator's object.
  std::optional<humanoid::Character> character;
  int root = rig::k_no_joint;  // The joint that is the Animator's object, if one is.
  double scale = 1;            // From its unit to Unity's.
  std::string file;            // The project path of its model, if it has one.
};

// Anything that a curve can animate but a joint or a muscle. Its values are Unity's.
struct Property {
  std::string path;
  std::string name;
  int class_id = 0;
  std::string script;

  auto operator<=>(const Property&) const = default;
};

// As a Property holds it.
std::string script_key(const controller::Asset& script);

struct Channel {
  Slot slot = 0;
  Kind kind = Kind::number;
  bool holds_objects = false;  // Its value is 0 for none, or one more than an index among the graph's assets.
  controller::Link script;
};

// Gives a slot to all that some clips animate, and to all that the figure has.
class Layout {
 public:
  // An object that the clips move and the figure lacks becomes a joint, at rest on its parent. Throws InputError.
  Layout(Figure model, const controller::Graph& graph, std::span<const controller::Clip* const> clips);

  Slot size() const { return static_cast<Slot>(defaults.size()); }
  int find_joint(const std::string& path) const;
  const Channel* find_channel(std::string_view path, std::string_view name) const;

  // Of a humanoid curve. The components of a rotation are a block apart.
  Slot curve_slot(size_t curve) const;

  // How much a foot follows its goal. The goals are multiplied by it, so clips without foot IK do not pull them away.
  Slot foot_ik_slot(humanoid::Side side) const { return m_muscles + spare_curve(side); }

  // A rotation of a goal needs no number slots, and lends one.
  static Slot spare_curve(humanoid::Side side) {
    return (1 + static_cast<Slot>(side)) * humanoid::k_curves_a_transform + 3;
  }

  Figure figure;
  size_t model_joints;  // Those that came with the figure.
  std::vector<int> parents;
  bool has_muscles = false;
  std::optional<humanoid::JointFit> fit;  // If it has muscles and the figure is a humanoid.
  std::map<Property, Channel> channels;
  std::vector<std::pair<Index, Slot>> parameters;  // Those that clips animate.
  Slot first_parameter = 0;                        // Their slots are the last.
  Values defaults;
  Values neutral;  // What adds nothing on an additive layer.
  Values ones;     // The mask that lets everything pass.

 private:
  int add_joint(const std::string& path, const Location& origin);
  void add_curve(const controller::Graph& graph, const controller::Curve& curve);
  Slot place_channels(const controller::Graph& graph, Slot start);
  void fill_defaults(const controller::Graph& graph, Slot size);

  std::map<std::string, int> m_joints;
  Slot m_muscles = 0;
};

Property property_of(const controller::Graph& graph, const controller::Curve& curve);

inline bool has_effect(const controller::Curve& curve) {
  return !curve.keys.empty() && curve.path != controller::k_no_object;
}

// Whether it is a component of a joint's transform. That of the Animator's own object is not.
bool moves_joint(const controller::Curve& curve);

// Its number among the humanoid curves, if it is one.
std::optional<size_t> muscle_curve(const controller::Curve& curve);

}  // namespace sinew::runtime
