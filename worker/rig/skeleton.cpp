#include "worker/rig/skeleton.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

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
