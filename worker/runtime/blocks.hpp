#pragma once

#include <cstdint>
#include <new>
#include <vector>

#include "worker/rig/flat_pose.hpp"

// A pose is one array of floats: a flat pose of the joints, and then every muscle and property. Kernels work on blocks
// of sixteen channels, so one character fills the vectors alone, and a clip costs only the blocks that it touches.
namespace sinew::runtime {

using rig::k_block;
using rig::k_joint_group;
using rig::rotation_slot;
using rig::scale_slot;
using rig::Slot;
using rig::translation_slot;

enum class Kind : uint8_t {
  number,
  rotation,  // Sixteen x, then as many y, z and w. A rotation's slot is that of its x.
  choice,    // An object or an enum, which cannot be blended.
};

constexpr Slot components_of(Kind kind) { return kind == Kind::rotation ? 4 : 1; }
constexpr Slot size_of(Kind kind) { return components_of(kind) * k_block; }

struct Block {
  Slot slot;
  Kind kind;

  auto operator<=>(const Block&) const = default;
};

template <typename T>
struct BlockAllocator {
  using value_type = T;
  static constexpr std::align_val_t k_alignment{k_block * sizeof(float)};

  T* allocate(size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), k_alignment)); }
  void deallocate(T* memory, size_t /*count*/) { ::operator delete(memory, k_alignment); }
  bool operator==(const BlockAllocator&) const = default;
};

using Values = std::vector<float, BlockAllocator<float>>;

// Which channels something animates.
struct Footprint {
  std::vector<Block> blocks;
  Values cover;  // Sixteen a block, each 0 or 1.
};

}  // namespace sinew::runtime
