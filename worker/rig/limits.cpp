#include "worker/rig/limits.hpp"

#include <fmt/core.h>

#include <cmath>

#include "worker/base/text.hpp"

namespace sinew::rig {

void fail_too_many_joints(const Location& location) {
  throw InputError("limit", location,
                   fmt::format("a skeleton may have {} joints, nested {} deep", k_most_joints, k_deepest_joint));
}

size_t count_frames(double duration, double rate, std::string_view clip, const Location& location) {
  const double steps = duration > 1e-6 ? std::max(1.0, std::round(duration * rate)) : 0;
  if (steps < k_most_frames) return static_cast<size_t>(steps) + 1;
  throw InputError(
      "limit", location,
      fmt::format("clip `{}` has {} frames, and the limit is {}", shorten(clip), steps + 1, k_most_frames));
}

void keep_duration(Clip& clip) {
  const auto steps = static_cast<double>(clip.frame_count - 1);
  clip.timeline = clip.numbering();
  if (steps > 0 && std::abs(clip.duration * clip.frame_rate - steps) > 0.01) clip.frame_rate = steps / clip.duration;
}

void ValueBudget::spend(size_t values) {
  if (values > k_most_values - m_spent) {
    throw InputError("limit", {m_path},
                     fmt::format("the file unpacks to more than the limit of {} values", k_most_values));
  }
  m_spent += values;
}

std::vector<size_t> order_parents_first(std::span<const int> parents, const Location& location) {
  if (parents.size() > k_most_joints) fail_too_many_joints(location);
  std::vector<std::vector<size_t>> children(parents.size() + 1);  // The roots come first.
  for (size_t node = 0; node < parents.size(); ++node) children[parents[node] + 1].push_back(node);
  std::vector<size_t> order;
  const auto add_below = [&](const auto& self, size_t slot, size_t depth) -> void {
    for (const size_t node : children[slot]) {
      if (depth == k_deepest_joint) fail_too_many_joints(location);
      order.push_back(node);
      self(self, node + 1, depth + 1);
    }
  };
  add_below(add_below, 0, 0);
  return order;
}

}  // namespace sinew::rig
