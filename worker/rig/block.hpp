#pragma once

#include <array>
#include <span>
#include <vector>

#include "worker/rig/model.hpp"

// Kernels work on a block of frames at a time, with each number's successive frames side by side.
namespace sinew::rig {

inline constexpr size_t k_block_frames = 64;

using Lane = std::array<float, k_block_frames>;
using VectorBlock = std::array<Lane, 3>;
using RotationBlock = std::array<Lane, 4>;

// A joint's local transform.
struct JointBlock {
  VectorBlock translation;
  RotationBlock rotation;
  VectorBlock scale;
};

// Samples some of a skeleton's joints. The clip must outlive it.
class BlockSampler {
 public:
  BlockSampler(const Skeleton& skeleton, const Clip& clip, std::span<const int> joints);

  // One block for each of the joints, valid until the next call. `count` is at most k_block_frames.
  std::span<const JointBlock> load(size_t first_frame, size_t count);

 private:
  const Clip& m_clip;
  std::vector<int> m_slot_of_joint;
  std::vector<JointBlock> m_blocks;
  bool m_has_constants = false;
};

}  // namespace sinew::rig
