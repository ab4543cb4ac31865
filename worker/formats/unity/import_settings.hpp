#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/humanoid/avatar.hpp"
#include "worker/humanoid/mapper.hpp"

// What a model's .meta file tells Unity's importer.
namespace sinew::unity {

struct ImportedClip {
  Location origin;
  std::string name;
  std::string take;
  double first_frame = 0;  // On the take's timeline.
  double last_frame = 0;
  rig::Playback playback;
  std::vector<rig::Event> events;  // Their times are shares of the clip.
  std::optional<double> additive_frame;
  humanoid::CurveMask mask;
};

// How a model's joints and lengths appear in Unity.
struct Prefab {
  double scale = 1;            // From the model's unit to Unity's.
  int root = rig::k_no_joint;  // The joint that is the prefab's own object, if Unity made one that.

  // Relative to the Animator.
  std::string path_of(const rig::Skeleton& skeleton, int joint) const;
};

struct ImportSettings {
  Prefab prefab;
  std::vector<ImportedClip> clips;
  humanoid::BoneChoices bones;           // Of every bone, or of none.
  std::optional<rig::LocalPose> t_pose;  // In the model's own space and unit.
  humanoid::AvatarSettings avatar;
};

// Nothing if the file is not a model importer's. Throws InputError.
std::optional<ImportSettings> read_import_settings(std::string_view text, const std::string& path,
                                                   const rig::Model& model, Diagnostics& warnings);

}  // namespace sinew::unity
