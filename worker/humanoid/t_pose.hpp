#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "worker/humanoid/kernel.hpp"
#include "worker/humanoid/survey.hpp"

namespace sinew::humanoid {

// What a T-pose starts from, in order of preference.
enum class Reference : uint8_t { chosen_pose, import_settings, bind_pose, rest_pose, motion };

std::string_view to_string(Reference reference);

struct TPoseOrigin {
  Placement placement;  // For the file's clips.
  Reference reference = Reference::rest_pose;
  std::array<double, k_limbs.size()> limb_degrees{};  // How far each limb was swung from the reference.
  rig::Vec3 file_up = rig::k_y_axis;
};

struct TPose {
  rig::WorldPose pose;  // In model space, upright, soles on y = 0 and hips over the origin.
  TPoseOrigin origin;
};

struct TPoseRequest {
  std::optional<rig::Vec3> up;         // Overrides the search for the file's up axis.
  std::optional<rig::LocalPose> pose;  // To start from.
};

// A pose that is already a T is left alone, with the natural curve of its spine and legs.
TPose make_t_pose(const Survey& survey, const BoneMap& map, const TPoseRequest& request);

// Takes the pose that Unity's importer has, as it is.
TPose adopt_t_pose(const rig::Skeleton& skeleton, const rig::LocalPose& pose);

}  // namespace sinew::humanoid
