#include "worker/rig/block.hpp"

#include "worker/rig/sampling.hpp"

namespace sinew::rig {

BlockSampler::BlockSampler(const Skeleton& skeleton, const Clip& clip, std::span<const int> joints)
    : m_clip(clip), m_slot_of_joint(skeleton.size(), k_no_joint), m_blocks(joints.size()) {
  for (size_t slot = 0; slot < joints.size(); ++slot) {
    m_slot_of_joint[joints[slot]] = static_cast<int>(slot);
    const auto& [translation, rotation, scale] = skeleton[joints[slot]].rest;
    for (int c = 0; c < 3; ++c) {
      m_blocks[slot].translation[c].fill(static_cast<float>(translation[c]));
      m_blocks[slot].scale[c].fill(static_cast<float>(scale[c]));
    }
    const std::array components = {rotation.x, rotation.y, rotation.z, rotation.w};
    for (int c = 0; c < 4; ++c) m_blocks[slot].rotation[c].fill(static_cast<float>(components[c]));
  }
}

std::span<const JointBlock> BlockSampler::load(size_t first_frame, size_t count) {
  std::array<double, k_block_frames> times{};
  for (size_t i = 0; i < count; ++i) times[i] = m_clip.time_of(first_frame + i);
  const auto fill = [&]<size_t N>(const Channel& channel, std::array<Lane, N>& lanes) {
    if (!channel.has_keys()) return;
    if (!channel.varies()) {
      for (size_t c = 0; c < N && !m_has_constants; ++c) lanes[c].fill(channel.values[c][0]);
      return;
    }
    std::array<float*, 4> out{};
    for (size_t c = 0; c < N; ++c) out[c] = lanes[c].data();
    sample(channel, {times.data(), count}, out);
  };
  for (const Track& track : m_clip.tracks) {
    const int slot = m_slot_of_joint[track.joint];
    if (slot == k_no_joint) continue;
    fill(track.translation, m_blocks[slot].translation);
    fill(track.rotation, m_blocks[slot].rotation);
    fill(track.scale, m_blocks[slot].scale);
  }
  m_has_constants = true;
  return m_blocks;
}

}  // namespace sinew::rig
