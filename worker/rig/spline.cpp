#include "worker/rig/spline.hpp"

#include <algorithm>
#include <glm/ext/matrix_double4x4.hpp>
#include <glm/matrix.hpp>

#include "worker/base/text.hpp"

namespace sinew::rig {
namespace {

float bounded(double value) {
  return std::isnan(value) ? 0 : static_cast<float>(std::clamp(value, -k_largest_number, k_largest_number));
}

Cubic bounded(const Vec4& c) { return {bounded(c[0]), bounded(c[1]), bounded(c[2]), bounded(c[3])}; }
Vec4 powers(double u) { return {1, u, u * u, u * u * u}; }

class Fitter {
 public:
  Fitter(size_t width, size_t break_count, const std::function<Vec4(double)>& function)
      : result(width), m_function(function), m_splits_left(64 * break_count + 4096) {}

  // The ends are never sampled, since the function may jump there.
  void add(double start, double end, int depth = 0) {
    constexpr int k_deepest_split = 16;
    constexpr Vec4 k_nodes(0.038, 0.309, 0.691, 0.962);  // Chebyshev's.
    static const glm::dmat4 k_solution =
        glm::inverse(glm::dmat4(powers(k_nodes[0]), powers(k_nodes[1]), powers(k_nodes[2]), powers(k_nodes[3])));
    const auto sample = [&](double u) { return m_function(start + (end - start) * u); };
    const glm::dmat4 terms =
        glm::dmat4(sample(k_nodes[0]), sample(k_nodes[1]), sample(k_nodes[2]), sample(k_nodes[3])) * k_solution;
    const auto is_off = [&](double u) {
      const Vec4 wanted = sample(u);
      return glm::length(terms * powers(u) - wanted) > 1e-6 * std::max(1.0, glm::length(wanted));
    };
    const double middle = (start + end) / 2;
    if (depth < k_deepest_split && m_splits_left > 0 && end - start > 1e-5 &&
        (is_off(0.5) || is_off(0.001) || is_off(0.999))) {
      --m_splits_left;
      add(start, middle, depth + 1);
      return add(middle, end, depth + 1);
    }
    append(start, terms);
  }

  void append(double time, const glm::dmat4& terms) {
    const glm::dmat4 by_component = glm::transpose(terms);
    for (int c = 0; c < std::ssize(result); ++c) {
      result[c].times.push_back(time);
      result[c].pieces.push_back(bounded(by_component[c]));
    }
  }

  Splines result;

 private:
  const std::function<Vec4(double)>& m_function;
  size_t m_splits_left;
};

size_t piece_at(const Spline& spline, double time) {
  return std::upper_bound(spline.times.begin() + 1, spline.times.end(), time) - spline.times.begin() - 1;
}

}  // namespace

Spline Spline::of_keys(std::span<const BezierKey> keys) {
  Spline spline;
  for (size_t i = 0; i + 1 < keys.size(); ++i) {
    const BezierKey& from = keys[i];
    const BezierKey& to = keys[i + 1];
    if (to.time <= from.time) continue;
    if (!is_step(from, to) && is_weighted(from, to)) {
      const Spline part = fit(std::array{from.time, to.time}, 1, [&](double time) {
                            return Vec4(value_between(from, to, time), 0, 0, 0);
                          }).front();
      spline.times.insert(spline.times.end(), part.times.begin(), part.times.end() - 1);
      spline.pieces.insert(spline.pieces.end(), part.pieces.begin(), part.pieces.end() - 1);
      continue;
    }
    const double rise = to.value - from.value;
    const double out = from.out_slope * (to.time - from.time);
    const double in = to.in_slope * (to.time - from.time);
    spline.times.push_back(from.time);
    spline.pieces.push_back(is_step(from, to)
                                ? Cubic{bounded(from.value)}
                                : bounded({from.value, out, 3 * rise - 2 * out - in, out + in - 2 * rise}));
  }
  spline.times.push_back(keys.back().time);
  spline.pieces.push_back({bounded(keys.back().value)});
  return spline;
}

Spline Spline::of_frames(std::span<const float> values, double frame_rate, Interpolation interpolation) {
  const auto slope = [&](size_t from, size_t to) {
    if (interpolation == Interpolation::step || from == to) return double{INFINITY};
    return (double{values[to]} - values[from]) * frame_rate / static_cast<double>(to - from);
  };
  std::vector<BezierKey> keys;
  for (size_t frame = 0; frame < values.size(); ++frame) {
    const size_t before = std::max<size_t>(frame, 1) - 1;
    const size_t after = std::min(frame + 1, values.size() - 1);
    const bool is_smooth = interpolation == Interpolation::cubic;
    keys.push_back({static_cast<double>(frame) / frame_rate, values[frame], slope(before, is_smooth ? after : frame),
                    slope(is_smooth ? before : frame, after)});
  }
  return of_keys(keys);
}

double Spline::at(double time) const {
  const size_t i = piece_at(*this, time);
  const Cubic& c = pieces[i];
  if (i + 1 == times.size() || time <= times[i]) return c[0];
  return glm::dot(Vec4(c[0], c[1], c[2], c[3]), powers((time - times[i]) / (times[i + 1] - times[i])));
}

Cubic Spline::over(double start, double end) const {
  const size_t i = piece_at(*this, (start + end) / 2);
  const Cubic& c = pieces[i];
  if (i + 1 == times.size() || end <= times[0]) return {c[0]};
  const double u = (start - times[i]) / (times[i + 1] - times[i]);
  const double s = (end - start) / (times[i + 1] - times[i]);
  return bounded({c[0] + u * (c[1] + u * (c[2] + u * c[3])), s * (c[1] + u * (2.0 * c[2] + 3 * u * c[3])),
                  s * s * (c[2] + 3 * u * c[3]), s * s * s * c[3]});
}

Spline Spline::scaled(double factor) const {
  Spline result = *this;
  for (Cubic& c : result.pieces) c = bounded(factor * Vec4(c[0], c[1], c[2], c[3]));
  return result;
}

Vec4 values_at(const Splines& components, double time) {
  Vec4 values(0);
  for (int c = 0; c < std::ssize(components); ++c) values[c] = components[c].at(time);
  return values;
}

void merge_breaks(std::span<const Spline> splines, std::vector<double>& breaks) {
  for (const Spline& spline : splines) {
    if (spline.times == breaks) continue;
    std::vector<double> merged;
    std::ranges::set_union(breaks, spline.times, std::back_inserter(merged));
    breaks = std::move(merged);
  }
}

Splines fit(std::span<const double> breaks, size_t width, const std::function<Vec4(double)>& function) {
  Fitter fitter(width, breaks.size(), function);
  for (size_t i = 0; i + 1 < breaks.size(); ++i) fitter.add(breaks[i], breaks[i + 1]);
  fitter.append(breaks.back(), {function(breaks.back()), Vec4(0), Vec4(0), Vec4(0)});
  return std::move(fitter.result);
}

}  // namespace sinew::rig
