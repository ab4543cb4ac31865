#include "worker/rig/skeleton.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew::rig {
namespace {

// Replaces each label that occurs more than once.
template <typename Replacement>
void tell_apart(std::vector<std::string>& labels, Replacement replacement) {
  std::unordered_map<std::string, int> uses;
  for (const std::string& label : labels) ++uses[label];
  for (size_t i = 0; i < labels.size(); ++i) {
    if (uses[labels[i]] > 1) labels[i] = replacement(static_cast<int>(i));
  }
}

std::string loose_name(std::string_view name) { return fold_name(name.substr(name.find_last_of(":|") + 1)); }

}  // namespace

std::string joint_path(const Skeleton& skeleton, int joint) {
  std::string path;
  for (const int ancestor : joints_between(skeleton, k_no_joint, joint)) path += skeleton[ancestor].name + "/";
  return path + skeleton[joint].name;
}

std::vector<std::string> joint_labels(const Skeleton& skeleton) {
  std::vector<std::string> labels;
  labels.reserve(skeleton.size());
  for (const Joint& joint : skeleton) labels.push_back(joint.name);
  tell_apart(labels, [&](int joint) { return joint_path(skeleton, joint); });
  tell_apart(labels, [&](int joint) { return fmt::format("{}#{}", labels[joint], joint); });
  return labels;
}

std::vector<int> find_joints(const Skeleton& skeleton, std::string_view name) {
  const std::vector<std::string> labels = joint_labels(skeleton);
  const std::string ending = fmt::format("/{}", name);
  std::vector<int> found;
  for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
    if (labels[joint] == name) return {joint};
    if (name.ends_with(skeleton[joint].name) && ("/" + joint_path(skeleton, joint)).ends_with(ending)) {
      found.push_back(joint);
    }
  }
  return found;
}

JointIndex::JointIndex(const Skeleton& skeleton) {
  // A mesh is often named after the bone that carries it.
  for (const bool takes_meshes : {false, true}) {
    for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
      if (skeleton[joint].has_mesh != takes_meshes) continue;
      m_exact.emplace(skeleton[joint].name, joint);
      m_loose.emplace(loose_name(skeleton[joint].name), joint);
    }
  }
}

int JointIndex::find(const std::string& name) const {
  if (const auto exact = m_exact.find(name); exact != m_exact.end()) return exact->second;
  const auto loose = m_loose.find(loose_name(name));
  return loose == m_loose.end() ? k_no_joint : loose->second;
}

void MissingJoints::add(const std::string& name, Location location) {
  if (m_names.empty()) m_first = std::move(location);
  m_names.insert(fmt::format("`{}`", shorten(name)));
}

void MissingJoints::report(bool has_found_any, Diagnostics& warnings) const {
  if (m_names.empty()) return;
  const std::string listed = list_some({m_names.begin(), m_names.end()}, 5);
  if (!has_found_any)
    throw InputError("missing-joint", m_first, "the model has nothing that the clip animates: " + listed,
                     "is it the right `model`?");
  warnings.push_back(
      warning("missing-joint", m_first, "the model lacks these, so their curves are left out: " + listed));
}

bool descends_from(const Skeleton& skeleton, int joint, int ancestor) {
  while (joint > ancestor) joint = skeleton[joint].parent;
  return joint == ancestor;
}

int common_ancestor(const Skeleton& skeleton, int a, int b) {
  while (a != b) {
    int& later = a > b ? a : b;
    later = skeleton[later].parent;
  }
  return a;
}

std::vector<int> joints_between(const Skeleton& skeleton, int ancestor, int joint) {
  std::vector<int> between;
  for (int i = skeleton[joint].parent; i > ancestor; i = skeleton[i].parent) between.push_back(i);
  std::ranges::reverse(between);
  return between;
}

}  // namespace sinew::rig
