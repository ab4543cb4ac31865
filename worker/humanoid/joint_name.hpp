#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "worker/humanoid/bones.hpp"

namespace sinew::humanoid {

// What a name says. Some words mean different bones in different rigs, and the hierarchy settles those.
enum class Part : uint8_t {
  unknown,
  hips,  // With a side: the upper leg, or a link above it.
  spine,
  neck,
  head,
  eye,
  jaw,
  clavicle,
  shoulder,  // The clavicle or the upper arm.
  arm,       // Upper or lower.
  upper_arm,
  lower_arm,
  hand,
  leg,  // Upper or lower.
  upper_leg,
  lower_leg,
  foot,
  toes,
  finger,  // Any of them.
  thumb,
  index,
  middle,
  ring,
  little,
  palm,
  accessory,  // Hair, tails, clothes, props: no part of a humanoid.
};

struct JointName {
  Part part = Part::unknown;
  std::optional<Side> side;
  std::optional<int> number;  // The last one in the name.
  bool is_helper = false;     // Twist, IK and control joints.
  bool is_tip = false;        // Marks where a chain ends.
};

JointName parse_joint_name(std::string_view name);

}  // namespace sinew::humanoid
