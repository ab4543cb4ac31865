#pragma once

#include <algorithm>

#include "worker/runtime/curves.hpp"

namespace sinew::runtime {

// The times at which some blocks' pieces start.
struct Grid {
  struct Place {
    size_t piece = 0;
    float share = 0;
  };

  std::vector<double> times;
  double rate = 0;  // Pieces a second, on average.

  Place locate(double time) const;
};

// What a row holds.
enum class Form : uint8_t {
  constant,  // There is one row.
  linear,    // A row a time, and the last once more.
  cubic,     // Four rows a time: the coefficients.
};

// Blocks that are alike and share a grid. Their values lie side by side in rows, so a sample reads memory in order.
struct Run {
  Kind kind;
  Form form;
  uint32_t grid;
  uint32_t first_block;  // In the footprint.
  uint32_t block_count;
  size_t first_value;
};

// A clip as the kernel plays it. Sampling needs no state, so any character can be at any time.
struct Clip {
  std::vector<Run> runs;
  std::vector<Grid> grids;
  Footprint footprint;
  Values values;  // 0 where a channel is not animated.
  Timeline timeline;
  std::string name;
};

// Counts the memory of the clips that are played together.
class ClipBudget {
 public:
  static constexpr size_t k_most_bytes = size_t{1} << 30;

  // Throws InputError.
  void spend(size_t floats, const Location& origin);

 private:
  size_t m_bytes = 0;
};

// Throws InputError.
Clip pack(Curves curves, ClipBudget& budget, const Location& origin);

// All that any of them animates.
Footprint combine(std::span<const Footprint* const> footprints);

inline Grid::Place Grid::locate(double time) const {
  // Times come from single precision, so a step meant to be on a frame is only near it.
  const double reached = time * (1 + 2e-7) + 1e-6;
  const size_t last = times.size() - 1;
  if (reached >= times[last]) return {last, 0};
  if (time <= times[0]) return {0, 0};
  size_t piece = std::min(static_cast<size_t>(static_cast<int64_t>((reached - times[0]) * rate)), last - 1);
  if (reached < times[piece] || reached >= times[piece + 1])
    piece = std::upper_bound(times.begin(), times.end(), reached) - times.begin() - 1;
  return {piece, static_cast<float>(std::max(0.0, time - times[piece]) / (times[piece + 1] - times[piece]))};
}

}  // namespace sinew::runtime
