#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "worker/base/diagnostic.hpp"
#include "worker/rig/model.hpp"

namespace sinew::rig {

// The names from the root down, joined by slashes.
std::string joint_path(const Skeleton& skeleton, int joint);

// A different label for each joint: its name, or its path where names repeat, or else the path and a number.
std::vector<std::string> joint_labels(const Skeleton& skeleton);

// The joint with this label, or failing that all whose path is or ends in `name`.
std::vector<int> find_joints(const Skeleton& skeleton, std::string_view name);

// Finds joints by name alone, as files made for another copy of a skeleton name them: exactly, or else without a
// namespace such as `mixamorig:` and in any letter case. Of several, the first wins.
class JointIndex {
 public:
  explicit JointIndex(const Skeleton& skeleton);
  int find(const std::string& name) const;

 private:
  std::unordered_map<std::string, int> m_exact;
  std::unordered_map<std::string, int> m_loose;
};

// The joints that a clip animates but the model that it is played on lacks.
class MissingJoints {
 public:
  void add(const std::string& name, Location location);

  // A warning if some other joint was found. Otherwise this is the wrong model, and it throws InputError.
  void report(bool has_found_any, Diagnostics& warnings) const;

 private:
  std::set<std::string> m_names;
  Location m_first;
};

// True for `ancestor` itself too.
bool descends_from(const Skeleton& skeleton, int joint, int ancestor);

// k_no_joint if they are in separate trees.
int common_ancestor(const Skeleton& skeleton, int a, int b);

// The joints strictly between the two, from the top down.
std::vector<int> joints_between(const Skeleton& skeleton, int ancestor, int joint);

}  // namespace sinew::rig
