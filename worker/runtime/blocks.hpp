#pragma once

#include <cstdint>
#include <new>
#include <vector>

#include "worker/rig/simd.hpp"

// A pose is one array of floats: every joint, muscle and property has a slot in it. Kernels work on blocks of sixteen
// channels, so one character fills the vectors alone, and a clip costs only the blocks that it touches.
namespace sinew::runtime {

using Slot = uint32_t;
inline constexpr Slot k_block = rig::k_most_lanes;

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

// Joints come first, sixteen to a group: their translations, rotations and scales.
inline constexpr Slot k_joint_group = 10 * k_block;
constexpr Slot translation_slot(size_t joint) {
  return static_cast<Slot>(joint / k_block * k_joint_group + joint % k_block);
}
constexpr Slot rotation_slot(size_t joint) { return translation_slot(joint) + 3 * k_block; }
constexpr Slot scale_slot(size_t joint) { return translation_slot(joint) + 7 * k_block; }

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
