#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worker/rig/model.hpp"

namespace sinew::rig {

// The names from the root down, joined by slashes.
std::string joint_path(const Skeleton& skeleton, int joint);

// A different label for each joint: its name, or its path where names repeat, or else the path and a number.
std::vector<std::string> joint_labels(const Skeleton& skeleton);

// The joint with this label, or failing that all whose path is or ends in `name`.
std::vector<int> find_joints(const Skeleton& skeleton, std::string_view name);

// True for `ancestor` itself too.
bool descends_from(const Skeleton& skeleton, int joint, int ancestor);

// k_no_joint if they are in separate trees.
int common_ancestor(const Skeleton& skeleton, int a, int b);

// The joints strictly between the two, from the top down.
std::vector<int> joints_between(const Skeleton& skeleton, int ancestor, int joint);

}  // namespace sinew::rig
