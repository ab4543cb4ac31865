#include "worker/jobs/asset.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/tallow/bone_map.hpp"
#include "worker/formats/tallow/clip.hpp"
#include "worker/formats/unity/anim_reader.hpp"
#include "worker/humanoid/stance.hpp"
#include "worker/jobs/clip_plan.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/rig/placing.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::jobs {
namespace {

constexpr size_t k_largest_side_file = size_t{64} << 20;

std::string rig_path_of(const std::string& path, const Options& options) {
  if (!is_bare_clip(path)) return path;
  if (const auto& model = options.get<std::string>("model"); !model.empty()) return model;
  throw InputError("no-model", {path}, "this clip has no skeleton of its own",
                   "name the model that it animates, with `model` in sinew.toml or with --model");
}

humanoid::BoneChoices declared_by(const rig::Model& model) {
  humanoid::BoneChoices choices;
  for (const humanoid::Bone bone : humanoid::bones_parents_first())
    choices[bone] = {rig::k_no_joint, "the model's own bone map"};
  for (const auto& [name, joint] : model.declared_bones) {
    if (const std::optional<humanoid::Bone> bone = humanoid::find_bone(name)) choices[*bone].joint = joint;
  }
  return choices;
}

}  // namespace

Asset::Asset(const Context& context, std::string file, Options options, const rig::ReadRequest& request)
    : path(std::move(file)),
      m_context(context),
      m_options(std::move(options)),
      m_rig_path(rig_path_of(path, m_options)) {
  rig::ReadRequest wanted = request;
  wanted.unstated_frame_rate = m_options.find<double>("frame_rate");
  model = read_model(context.sources, m_rig_path, wanted, context.diagnostics);
  // The mapper looks at the first clip, and exporters often put an empty take there.
  std::ranges::stable_partition(model.clips, has_motion);
  if (const std::optional<std::string> meta = context.sources.read(m_rig_path + ".meta", k_largest_side_file)) {
    imported = unity::read_import_settings(*meta, m_rig_path + ".meta", model, context.diagnostics);
  }
  if (is_bare_clip(path)) read_bare_clip(request.least_frame_rate);
}

void Asset::replace_clips(std::vector<rig::Clip> clips) {
  find_character();
  model.comment.clear();
  if (imported) imported->clips.clear();
  model.clips = std::move(clips);
}

void Asset::read_bare_clip(double least_frame_rate) {
  replace_clips({});
  // Clips are written with Y up, whatever the model's own axes.
  const rig::Quat turn = upright_turn(*this, m_options);
  rig::Skeleton upright = model.skeleton;
  rig::Appearance none;
  rig::reframe(upright, none, {turn});
  auto [clip, muscles, time, has_other] =
      extension_of(path) == ".tanim"
          ? unity::ReadAnim{tallow::read_clip(m_context.sources, path, upright, m_context.diagnostics)}
          : unity::read_anim(m_context.sources, path, upright, prefab(), least_frame_rate, m_context.diagnostics);
  additive_time = time;
  has_other_reference = has_other;
  rig::reframe(upright, clip, {rig::inverse(turn)});
  if (muscles) {
    std::vector<rig::Track> others = std::move(clip.tracks);
    const auto foot_ik = m_options.get<bool>("foot_ik") ? humanoid::FootIk::on : humanoid::FootIk::off;
    humanoid::retarget(*muscles, model.skeleton, character(), foot_ik, clip, m_context.stop);
    for (rig::Track& track : others) {
      const auto played = std::ranges::find(clip.tracks, track.joint, &rig::Track::joint);
      if (played == clip.tracks.end()) {
        clip.tracks.push_back(std::move(track));
      } else if (!played->rotation.varies() && !played->translation.varies()) {
        *played = std::move(track);
      }
    }
  }
  model.clips = {std::move(clip)};
}

const unity::Prefab& Asset::prefab() const {
  static const unity::Prefab k_plain;
  return imported ? imported->prefab : k_plain;
}

std::vector<unity::Prefab> Asset::possible_prefabs() const {
  const bool has_one_top = std::ranges::count(model.skeleton, rig::k_no_joint, &rig::Joint::parent) == 1;
  if (has_one_top && !(imported && imported->t_pose)) return {prefab(), {.root = 0}};
  return {prefab()};
}

humanoid::BoneChoices Asset::bone_choices() const {
  humanoid::BoneChoices choices = model.declared_bones.empty() ? humanoid::BoneChoices() : declared_by(model);
  if (imported) humanoid::overrule(choices, imported->bones);
  const std::string map_path = join_path(folder_of(m_rig_path), std::string(stem_of(m_rig_path)) + ".bonemap");
  if (const std::optional<std::string> text = m_context.sources.read(map_path, k_largest_side_file)) {
    humanoid::overrule(choices, tallow::read_bone_map(*text, map_path, model.skeleton));
  }
  humanoid::BoneChoices own;
  for (const auto& [name, joint] : m_options.get<NameTable>("bones")) {
    const humanoid::Bone bone = *humanoid::find_bone(name);
    own[bone] = humanoid::choose_joint(model.skeleton, bone, joint, "the `bones` option", {m_rig_path});
  }
  humanoid::overrule(choices, own);
  return choices;
}

// Another file gives its joints' rotations by name. Bone lengths stay this model's.
std::optional<rig::LocalPose> Asset::reference_pose() const {
  const auto& file = m_options.get<std::string>("reference");
  const auto& clip = m_options.get<std::string>("reference_clip");
  const bool is_in_clip = !clip.empty() || m_options.has("reference_frame");
  const auto pose_of = [&](const Asset& holder) {
    const ClipPlan plan = select_plan(holder, plan_clips(holder, {}, m_context.diagnostics), clip, {});
    const rig::Clip& take = holder.model.clips[plan.take];
    const double frame = frame_within(plan, m_options, "reference_frame", holder.path, m_context.diagnostics);
    return rig::pose_at(holder.model.skeleton, take, time_in_take(take, frame));
  };
  if (file.empty()) return is_in_clip ? std::optional(pose_of(*this)) : std::nullopt;

  Options on_this_rig;
  on_this_rig.set(*find_option("model"), m_rig_path);
  Asset other(m_context, file, on_this_rig);
  const rig::Skeleton& theirs = other.model.skeleton;
  rig::LocalPose given = rig::rest_pose(theirs);
  // A file that is made to show a pose has it in its clip if it cannot have it in its rest pose.
  const bool has_rest_rotations = extension_of(file) != ".bvh" && !is_bare_clip(file);
  if (is_in_clip || (!has_rest_rotations && !other.model.clips.empty())) {
    given = pose_of(other);
  } else if (const humanoid::Character* figure = other.find_character()) {
    given = other.imported && other.imported->t_pose ? *other.imported->t_pose
                                                     : humanoid::bind_pose(theirs, figure->avatar.map).value_or(given);
  }

  const rig::WorldPose world = rig::to_world(theirs, given);
  const rig::JointIndex index(theirs);
  rig::LocalPose pose = model.declares_y_up || model.clips.empty()
                            ? rig::rest_pose(model.skeleton)
                            : rig::pose_at(model.skeleton, model.clips.front(), 0);
  std::vector<rig::Quat> rotations(pose.size());
  size_t found = 0;
  for (size_t joint = 0; joint < pose.size(); ++joint) {
    const int parent = model.skeleton[joint].parent;
    const rig::Quat above = parent == rig::k_no_joint ? rig::k_identity : rotations[parent];
    const int namesake = index.find(model.skeleton[joint].name);
    rotations[joint] =
        namesake == rig::k_no_joint ? above * model.skeleton[joint].rest.rotation : world[namesake].rotation;
    pose[joint].rotation = rig::inverse(above) * rotations[joint];
    found += namesake == rig::k_no_joint ? 0 : 1;
  }
  constexpr size_t k_required_bones = 15;
  if (found < k_required_bones) {
    throw InputError("missing-joint", {file},
                     fmt::format("this reference has only {} of the joints of `{}`", found, m_rig_path),
                     "it must have the same skeleton");
  }
  return pose;
}

const humanoid::Character* Asset::find_character() {
  if (m_character || m_why_not) return m_character ? &*m_character : nullptr;
  const humanoid::Survey survey(model);
  humanoid::BoneMap map;
  try {
    map = humanoid::map_bones(survey, bone_choices(), m_rig_path);
  } catch (const InputError& fault) {
    if (fault.diagnostic().code != humanoid::k_not_humanoid) throw;
    m_why_not = fault.diagnostic();
    return nullptr;
  }
  if (m_options.has("bones") &&
      is_swapped(survey, map, humanoid::left_hand) != is_swapped(survey, map, humanoid::left_foot)) {
    m_context.diagnostics.push_back(
        warning("bone-choice", {m_rig_path},
                fmt::format("the left hand is `{}` and the left foot is `{}`, whose names have different sides",
                            shorten(model.skeleton[map[humanoid::left_hand]].name),
                            shorten(model.skeleton[map[humanoid::left_foot]].name)),
                "check the sides in `bones`; a limb on the wrong side turns the figure round"));
  }
  const humanoid::TPoseRequest request{stated_up(m_options), reference_pose()};
  humanoid::TPose t_pose = imported && imported->t_pose && !request.pose && !request.up
                               ? humanoid::adopt_t_pose(model.skeleton, *imported->t_pose)
                               : humanoid::make_t_pose(survey, map, request);
  humanoid::AvatarSettings settings = imported ? imported->avatar : humanoid::AvatarSettings();
  settings.has_translation_dof = m_options.find<bool>("translation_dof").value_or(settings.has_translation_dof);
  humanoid::Avatar avatar = humanoid::make_avatar(map, std::move(t_pose.pose), settings);
  if (avatar.human_scale() > 1e-9) return &m_character.emplace(humanoid::Character{std::move(avatar), t_pose.origin});
  m_why_not =
      error(std::string(humanoid::k_not_humanoid), {m_rig_path}, "the rig has no height when it is stood upright");
  return nullptr;
}

const humanoid::Character& Asset::character() {
  if (find_character() == nullptr) throw InputError(*m_why_not);
  return *m_character;
}

std::map<humanoid::Bone, humanoid::Reason> Asset::explain_bones() {
  const humanoid::BoneMap& map = character().avatar.map;
  const humanoid::Survey survey(model);
  const humanoid::BoneChoices choices = bone_choices();
  std::map<humanoid::Bone, humanoid::Reason> reasons;
  for (const humanoid::Bone bone : humanoid::bones_parents_first()) {
    if (!map.has(bone)) continue;
    reasons[bone] = choices.contains(bone) ? humanoid::Reason{"given by " + choices.at(bone).chooser}
                                           : humanoid::explain_choice(survey, map, bone);
  }
  return reasons;
}

std::optional<rig::Vec3> stated_up(const Options& options) {
  const auto& text = options.get<std::string>("up");
  if (text.empty() || text == "auto") return std::nullopt;
  rig::Vec3 up(0);
  up[text.back() - 'x'] = text.front() == '-' ? -1 : 1;
  return up;
}

rig::Quat upright_turn(Asset& body, const Options& options) {
  const std::optional<rig::Vec3> stated =
      options.get<std::string>("target").empty() ? stated_up(options) : std::nullopt;
  if (stated) return rig::arc(*stated, rig::k_y_axis);
  const humanoid::Character* character = body.model.declares_y_up ? nullptr : body.find_character();
  return character == nullptr ? rig::k_identity : rig::arc(character->origin.file_up, rig::k_y_axis);
}

}  // namespace sinew::jobs
