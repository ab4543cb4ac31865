#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "worker/base/diagnostic.hpp"
#include "worker/rig/model.hpp"

// What every reader refuses. These throw InputError.
namespace sinew::rig {

inline constexpr size_t k_largest_file = size_t{1} << 30;
inline constexpr size_t k_most_joints = 20'000;
inline constexpr size_t k_deepest_joint = 500;
inline constexpr size_t k_most_frames = 2'000'000;  // Over four hours at 120 Hz.

[[noreturn]] void fail_too_many_joints(const Location& location);

// How many even steps, both ends included, cover the duration at about this rate.
size_t count_frames(double duration, double rate, std::string_view clip, const Location& location);

// If the clip's duration is no whole number of frames, makes its frame rate that of its even steps. The rate that it
// had stays in its timeline.
void keep_duration(Clip& clip);

// Compression and shared data let a small file ask for any amount of memory, so readers count what they unpack.
class ValueBudget {
 public:
  static constexpr size_t k_most_values = 250'000'000;

  explicit ValueBudget(std::string path) : m_path(std::move(path)) {}
  void spend(size_t values);

 private:
  std::string m_path;
  size_t m_spent = 0;
};

// The nodes in depth-first order, given each one's parent or -1. Those in or below a cycle are left out.
std::vector<size_t> order_parents_first(std::span<const int> parents, const Location& location);

}  // namespace sinew::rig
