#pragma once

#include <stop_token>

#include "worker/base/sources.hpp"
#include "worker/formats/unity/import_settings.hpp"
#include "worker/humanoid/reasons.hpp"
#include "worker/humanoid/retarget.hpp"
#include "worker/jobs/options.hpp"

namespace sinew::jobs {

// What every step of a conversion works with.
struct Context {
  Sources& sources;
  Diagnostics& diagnostics;
  std::stop_token stop;
};

// A model with what the files beside it say. A bare clip is read onto the model that the options name.
// Everything here throws InputError.
class Asset {
 public:
  // Uses the options that describe a rig, such as `bones`, `up` and `reference`.
  Asset(const Context& context, std::string file, Options options, const rig::ReadRequest& request = {});

  // Made when first asked for, from the clips that the model then has.
  const humanoid::Character& character();

  // Null if the rig is no humanoid.
  const humanoid::Character* find_character();

  // Who chose each bone's joint, or what spoke for it.
  std::map<humanoid::Bone, humanoid::Reason> explain_bones();

  const unity::Prefab& prefab() const;

  // Without a T-pose in its .meta file, it is not known whether Unity made a lone top joint the prefab's own object.
  std::vector<unity::Prefab> possible_prefabs() const;

  // Drops its clips, and what its files say of them, once its character is settled.
  void replace_clips(std::vector<rig::Clip> clips);

  const std::string path;
  rig::Model model;
  std::optional<unity::ImportSettings> imported;
  std::optional<double> additive_time;  // These two are of a bare clip, as in ReadAnim.
  bool has_other_reference = false;

 private:
  void read_bare_clip(double least_frame_rate);
  humanoid::BoneChoices bone_choices() const;
  std::optional<rig::LocalPose> reference_pose() const;

  const Context& m_context;
  Options m_options;
  std::string m_rig_path;  // The file that the skeleton comes from.
  std::optional<humanoid::Character> m_character;
  std::optional<Diagnostic> m_why_not;
};

std::optional<rig::Vec3> stated_up(const Options& options);

// What brings Y up for the model whose joints a conversion with these options moves.
rig::Quat upright_turn(Asset& body, const Options& options);

}  // namespace sinew::jobs
