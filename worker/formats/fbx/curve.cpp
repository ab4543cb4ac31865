#include "worker/formats/fbx/curve.hpp"

#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/rig/bezier.hpp"

namespace sinew::fbx {
namespace {

constexpr double k_same_time = 1e-7;

enum class Hand : uint8_t { left, right };

class Evaluator {
 public:
  explicit Evaluator(const Curve& curve) : m_curve(curve), m_times(curve.times), m_last(curve.times.size() - 1) {}

  double at(double time) {
    if (m_last == 0) return value(0);
    if (time < m_times.front() - k_same_time) return beyond(m_curve.before, 0, time);
    return time > m_times.back() + k_same_time ? beyond(m_curve.after, m_last, time) : within(time);
  }

 private:
  double value(size_t key) const { return m_curve.values[key]; }

  double chord(size_t from, size_t to) const {
    return m_times[to] > m_times[from] ? (value(to) - value(from)) / (m_times[to] - m_times[from]) : 0;
  }

  double within(double time) {
    time = std::clamp(time, m_times.front(), m_times.back());
    if (time < m_times[m_key] || (m_key < m_last && time + k_same_time >= m_times[m_key + 1])) {
      m_key = static_cast<size_t>(std::ranges::upper_bound(m_times, time + k_same_time) - m_times.begin()) - 1;
    }
    if (m_key == m_last || time <= m_times[m_key] + k_same_time) return value(m_key);
    const KeyShape& shape = m_curve.shapes[m_key];
    if ((shape.flags & KeyShape::constant) != 0)
      return value(m_key + ((shape.flags & KeyShape::automatic) != 0 ? 1 : 0));
    const double span = m_times[m_key + 1] - m_times[m_key];
    const double share = (time - m_times[m_key]) / span;
    if ((shape.flags & KeyShape::cubic) == 0) return value(m_key) + (value(m_key + 1) - value(m_key)) * share;

    const double out = shape.right_weight;
    const double in = shape.next_left_weight;
    const bool is_weighted = (shape.flags & (KeyShape::weighted_right | KeyShape::weighted_next_left)) != 0;
    return rig::bezier(value(m_key), value(m_key) + slope(m_key, Hand::right) * out * span,
                       value(m_key + 1) - slope(m_key + 1, Hand::left) * in * span, value(m_key + 1),
                       is_weighted ? rig::solve_bezier(out, 1 - in, share) : share);
  }

  double slope(size_t key, Hand hand) const {
    const KeyShape& own = m_curve.shapes[key];
    const KeyShape& holder = hand == Hand::right ? own : m_curve.shapes[key - 1];
    const auto is_computed = [](const KeyShape& shape) {
      return (shape.flags & KeyShape::cubic) != 0 && (shape.flags & KeyShape::user) == 0;
    };
    if (!is_computed(own)) return holder.data[hand == Hand::right ? 0 : 1];
    return (own.flags & KeyShape::tension_continuity_bias) != 0 ? kochanek_bartels(key, hand) : automatic(key, hand);
  }

  double kochanek_bartels(size_t key, Hand hand) const {
    const auto [tension, stored_continuity, bias] = m_curve.shapes[key].data;
    const double continuity = hand == Hand::right ? stored_continuity : -stored_continuity;
    const double arriving = key > 0 ? (1 + continuity) * (1 + bias) * chord(key - 1, key) : 0;
    const double leaving = key < m_last ? (1 - continuity) * (1 - bias) * chord(key, key + 1) : 0;
    return (1 - tension) * (arriving + leaving) / (key > 0 && key < m_last ? 2 : 1);
  }

  double automatic(size_t key, Hand hand) const {
    const uint32_t flags = m_curve.shapes[key].flags;
    const size_t previous = key > 0 ? key - 1 : key;
    const size_t next = std::min(key + 1, m_last);
    const double arriving = chord(previous, key);
    const double leaving = chord(key, next);
    const bool is_level =
        (previous != key && value(previous) == value(key)) || (next != key && value(next) == value(key));
    if ((flags & KeyShape::clamped) != 0 && is_level) return 0;
    double slope = chord(previous, next);
    if ((flags & KeyShape::time_independent) == 0) {
      // In place of a slope, such a key stores a bias towards one of its chords, in percent. Beyond 500, it also tips
      // the tangent outright, so that a key between equal chords can have any slope.
      const double bias = hand == Hand::right ? -m_curve.shapes[key].data[0] : m_curve.shapes[previous].data[1];
      if (previous != key && next != key) slope = leaving + (arriving - leaving) * (0.5 + bias / 200);
      const double excess = std::max(std::abs(bias) - 500, 0.0) / 100;
      slope -= std::copysign(40 * excess * excess, bias);
    }
    if ((flags & KeyShape::progressively_clamped) == 0) return slope;
    // No handle may overshoot a neighbour.
    if (arriving * leaving <= 0) return 0;
    const double steepest = std::min(std::abs(arriving) / m_curve.shapes[previous].next_left_weight,
                                     std::abs(leaving) / m_curve.shapes[key].right_weight);
    return std::clamp(slope, -steepest, steepest);
  }

  double beyond(const Extrapolation& how, size_t edge, double time) {
    const double period = m_times.back() - m_times.front();
    const double past = time - m_times[edge];
    if (how.type == 'K') {
      const size_t segment = edge == 0 ? 0 : m_last - 1;
      const uint32_t flags = m_curve.shapes[segment].flags;
      if ((flags & KeyShape::cubic) != 0) return value(edge) + past * slope(edge, edge == 0 ? Hand::right : Hand::left);
      return value(edge) + ((flags & KeyShape::constant) != 0 ? 0 : past * chord(segment, segment + 1));
    }
    if (!(period > 0) || (how.type != 'R' && how.type != 'M' && how.type != 'A') || how.repetitions == 0)
      return value(edge);

    double cycles = (std::abs(past) - k_same_time / 2) / period;
    if (how.repetitions > 0) cycles = std::min(cycles, how.repetitions);
    const double cycle = std::ceil(cycles);  // From 1.
    double phase = 1 - (cycle - cycles);
    if (edge == 0) phase = 1 - phase;
    if (how.type == 'M' && std::fmod(cycle, 2) == 1) phase = 1 - phase;
    const double rise = how.type == 'A' ? std::copysign(cycle, past) * (value(m_last) - value(0)) : 0;
    return within(m_times.front() + phase * period) + rise;
  }

  const Curve& m_curve;
  const std::vector<double>& m_times;
  size_t m_last;
  size_t m_key = 0;
};

}  // namespace

void evaluate(const Curve& curve, std::span<const double> times, float* out) {
  Evaluator evaluator(curve);
  for (const double time : times)
    *out++ = static_cast<float>(std::clamp(evaluator.at(time), -k_largest_number, k_largest_number));
}

}  // namespace sinew::fbx
