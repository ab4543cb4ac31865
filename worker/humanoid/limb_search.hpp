#pragma once

#include <array>
#include <vector>

#include "worker/humanoid/bone_map.hpp"
#include "worker/humanoid/survey.hpp"

namespace sinew::humanoid {

enum class LimbKind : uint8_t { leg, arm };

struct LimbCandidate {
  std::array<int, 3> joints;  // Upper, lower and end.
  double length;
  double score;
};

struct LimbPair {
  std::array<LimbCandidate, 2> limbs;  // In no particular order of sides.
  int fork;                            // Their nearest common ancestor.
  double score;
};

// The likeliest pairs of legs or arms, best first, judged by names and proportions together.
// Joints that the user has `pinned` outweigh both.
std::vector<LimbPair> find_limb_pairs(const Survey& survey, LimbKind kind, const BoneMap& pinned);

// How many times a positive value must be doubled or halved to be within the range; at most 4.
double octaves_outside(double value, double least, double most);

// How well a name suits the upper (0), lower (1) or end (2) joint of a limb: positive if it does, 0 if it is silent.
double name_fit(const JointName& name, LimbKind kind, size_t slot);

}  // namespace sinew::humanoid
