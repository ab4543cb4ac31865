// Compares with Avatar assets that Unity made. They are not part of this repository, and without them it is skipped.
#include "worker/humanoid/avatar.hpp"

#include <absl/strings/escaping.h>

#include <cstring>
#include <filesystem>

#include "tests/support/support.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

namespace sinew::test {
namespace {

using humanoid::Bone;
using unity::YamlNode;

const std::filesystem::path k_avatars = "../shared/corpus/humanoid/avatars";

rig::Vec3 vector_of(const YamlNode& node) {
  return {std::stod(node["x"].text), std::stod(node["y"].text), std::stod(node["z"].text)};
}
rig::Quat rotation_of(const YamlNode& node) {
  return glm::normalize(rig::Quat(std::stod(node["w"].text), vector_of(node)));
}
double degrees_apart(const rig::Quat& a, const rig::Quat& b) { return rig::degrees_of(rig::inverse(a) * b); }

std::vector<int32_t> indices_of(const YamlNode& node) {
  const std::string bytes = absl::HexStringToBytes(node.text);
  std::vector<int32_t> indices(bytes.size() / 4);
  std::memcpy(indices.data(), bytes.data(), bytes.size());
  return indices;
}

// The asset has UpperChest between Chest and Neck.
humanoid::BoneMap map_of(const YamlNode& human) {
  std::vector<int32_t> joints = indices_of(human["m_HumanBoneIndex"]);
  const int32_t upper_chest = joints.at(9);
  joints.erase(joints.begin() + 9);
  for (const char* hand : {"m_LeftHand", "m_RightHand"}) {
    std::ranges::copy(indices_of(human[hand]["data"]["m_HandBoneIndex"]), std::back_inserter(joints));
  }
  joints.push_back(upper_chest);
  humanoid::BoneMap map;
  for (const Bone bone : humanoid::bones_parents_first()) map[bone] = joints.at(bone);
  return map;
}

void compare_bone(const humanoid::Avatar& avatar, Bone bone, const rig::Quat& parent_rotation, const YamlNode& axes) {
  SCOPED_TRACE(humanoid::info(bone).name);
  const humanoid::AvatarBone& own = avatar.bones[bone];
  const rig::Quat neutral = avatar.bones[own.parent].frame * own.pre;
  EXPECT_LT(degrees_apart(own.post, rotation_of(axes["m_PostQ"])), 1e-3);
  EXPECT_LT(degrees_apart(rig::inverse(parent_rotation) * neutral, rotation_of(axes["m_PreQ"])), 1e-3);
  EXPECT_EQ(humanoid::info(bone).sign, vector_of(axes["m_Sgn"]));
  for (int axis = 0; axis < 3; ++axis) {
    const int muscle = humanoid::info(bone).muscles[axis];
    if (muscle == humanoid::k_no_muscle) continue;
    EXPECT_NEAR(humanoid::muscle_info(muscle).min_degrees, 57.29578 * vector_of(axes["m_Limit"]["m_Min"])[axis], 1e-3);
    EXPECT_NEAR(humanoid::muscle_info(muscle).max_degrees, 57.29578 * vector_of(axes["m_Limit"]["m_Max"])[axis], 1e-3);
  }
}

void compare(const YamlNode& human) {
  const std::vector<YamlNode>& nodes = human["m_Skeleton"]["data"]["m_Node"].children;
  rig::Skeleton skeleton;
  for (const YamlNode& x : human["m_SkeletonPose"]["data"]["m_X"].children) {
    skeleton.push_back({"",
                        std::stoi(nodes.at(skeleton.size())["m_ParentId"].text),
                        {vector_of(x["t"]), rotation_of(x["q"]), vector_of(x["s"])}});
  }
  const humanoid::Avatar avatar =
      humanoid::make_avatar(map_of(human), rig::to_world(skeleton, rig::rest_pose(skeleton)));
  EXPECT_NEAR(avatar.human_scale(), std::stod(human["m_Scale"].text), 1e-5);
  EXPECT_LT(glm::distance(avatar.centre_of_mass, vector_of(human["m_RootX"]["t"])), 1e-5);
  EXPECT_LT(degrees_apart(avatar.body_orientation, rotation_of(human["m_RootX"]["q"])), 1e-3);
  for (const Bone bone : humanoid::bones_parents_first()) {
    if (!avatar.map.has(bone)) continue;
    const int joint = avatar.map[bone];
    compare_bone(avatar, bone, avatar.t_pose[skeleton[joint].parent].rotation,
                 human["m_Skeleton"]["data"]["m_AxesArray"].children.at(std::stoi(nodes[joint]["m_AxesId"].text)));
  }
}

TEST(Avatar, IsTheOneThatUnityMakes) {
  if (!std::filesystem::exists(k_avatars)) GTEST_SKIP() << "there is no " << k_avatars;
  size_t compared = 0;
  for (const auto& file : std::filesystem::directory_iterator(k_avatars)) {
    SCOPED_TRACE(file.path());
    compare(unity::read_asset(read_file(file.path()), file.path()).at(0).fields["m_Avatar"]["m_Human"]["data"]);
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

}  // namespace
}  // namespace sinew::test
