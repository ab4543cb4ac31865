#pragma once

#include "worker/runtime/clip.hpp"

// Sampling, blending and matrices. The result is the same to the bit on every vector target.
namespace sinew::runtime {

// A weighted sum of poses, by slot. `cover` is how much weight each channel has had; a choice keeps the heaviest.
struct Mix {
  float* sum;
  float* cover;
};

// Puts something over a pose, or adds it to one.
struct Laying {
  float* pose;
  const float* mask;
  float weight;
  bool is_additive;
};

void clear(std::span<const Block> blocks, Mix mix);

void add(const Clip& clip, double time, float weight, Mix to);
void add(std::span<const Block> blocks, Mix from, float weight, Mix to);

// Brings each channel of the footprint to a weight of 1, taking what is missing from a pose.
void complete(const Footprint& footprint, const float* filler, Mix mix);

void lay(const Clip& clip, double time, const Laying& laying);
void lay(std::span<const Block> blocks, Mix from, const Laying& laying);

// Sixteen floats a joint, row by row, that take a column vector from the joint's space to the figure's.
void to_matrices(const float* pose, std::span<const int> parents, float* matrices);

}  // namespace sinew::runtime
