#include "worker/runtime/blend_weights.hpp"

#include <algorithm>
#include <cmath>
#include <glm/ext/vector_double2.hpp>
#include <glm/geometric.hpp>
#include <numbers>
#include <numeric>

namespace sinew::runtime {
namespace {

using controller::BlendType;
using Child = Tree::Child;
using Children = std::span<const Child>;
using Vec2 = glm::dvec2;
using std::numbers::pi;

Vec2 place_of(const Child& child) { return {child.position[0], child.position[1]}; }
double cross(const Vec2& a, const Vec2& b) { return a.x * b.y - a.y * b.x; }

// From one angle to another, the short way.
double turn(double from, double to) {
  const double angle = to - from;
  return angle > pi ? angle - 2 * pi : (angle <= -pi ? angle + 2 * pi : angle);
}

void normalise(std::span<float> weights) {
  const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight = sum > 0 ? weight / sum : 0;
}

void along_line(Children children, double x, std::span<float> weights) {
  const size_t above = std::ranges::upper_bound(children, x, {}, [](const Child& child) { return child.position[0]; }) -
                       children.begin();
  if (above == 0 || above == children.size()) {
    weights[above == 0 ? 0 : above - 1] = 1;
    return;
  }
  const double low = children[above - 1].position[0];
  weights[above] = static_cast<float>((x - low) / (children[above].position[0] - low));
  weights[above - 1] = 1 - weights[above];
}

// Gives weight to the nearest child on each side of the input's direction, and returns how much.
double between_directions(Children children, const Child& input, std::span<float> weights) {
  std::array<size_t, 2> nearest{};
  std::array<double, 2> gaps = {2 * pi, 2 * pi};
  for (size_t i = 0; i < children.size(); ++i) {
    if (!children[i].has_motion || children[i].length == 0) continue;
    const double angle = turn(input.angle, children[i].angle);
    const size_t side = angle < -1e-9 ? 0 : 1;
    if (std::abs(angle) >= gaps[side]) continue;
    gaps[side] = std::abs(angle);
    nearest[side] = i;
  }
  const Vec2 a = place_of(children[nearest[0]]);
  const Vec2 b = place_of(children[nearest[1]]);
  Vec2 shares(0);
  if (gaps[1] <= 1e-9) {
    shares.y = input.length / children[nearest[1]].length;
  } else if (gaps[0] + gaps[1] < pi - 1e-9) {
    shares = glm::max(Vec2(cross(place_of(input), b), cross(a, place_of(input))) / cross(a, b), Vec2(0));
  }
  shares /= std::max(1.0, shares.x + shares.y);
  weights[nearest[0]] += static_cast<float>(shares.x);
  weights[nearest[1]] += static_cast<float>(shares.y);
  return shares.x + shares.y;
}

void by_direction(Children children, const Child& input, std::span<float> weights) {
  const double rest = std::max(0.0, 1 - (input.length > 0 ? between_directions(children, input, weights) : 0));
  const auto is_centre = [](const Child& child) { return child.has_motion && child.length == 0; };
  const bool has_centre = std::ranges::any_of(children, is_centre);
  const auto takes_rest = [&](const Child& child) { return has_centre ? is_centre(child) : child.has_motion; };
  const auto takers = static_cast<double>(std::ranges::count_if(children, takes_rest));
  for (size_t i = 0; i < children.size(); ++i)
    weights[i] += takes_rest(children[i]) ? static_cast<float>(rest / takers) : 0;
}

// From child `i` to child `j`, and from `i` to the input, as differences of length and of angle.
std::pair<Vec2, Vec2> polar_steps(const Child& i, const Child& j, const Child& input) {
  constexpr double k_angle_scale = 2;
  const double mean = (i.length + j.length) / 2;
  if (mean == 0) return {Vec2(0), Vec2(0)};
  double pair_angle = turn(i.angle, j.angle);
  double input_angle = turn(i.angle, input.angle);
  if (i.length == 0 || j.length == 0) {
    pair_angle = input.length == 0 ? 0 : turn(i.length == 0 ? j.angle : i.angle, input.angle);
    input_angle = i.length == 0 ? 0 : pair_angle;
  } else if (input.length == 0) {
    input_angle = pair_angle;
  } else if (std::abs(pair_angle) > pi - 1e-6) {
    pair_angle = std::copysign(pi, input_angle);  // An opposite child lies both ways round.
  }
  return {{(j.length - i.length) / mean, k_angle_scale * pair_angle},
          {(input.length - i.length) / mean, k_angle_scale * input_angle}};
}

// Johansen's gradient bands.
void by_bands(Children children, const Child& input, bool is_polar, std::span<float> weights) {
  for (size_t i = 0; i < children.size(); ++i) {
    const Child& own = children[i];
    double influence = own.has_motion ? 1 : 0;
    for (size_t j = 0; j < children.size() && influence > 0; ++j) {
      if (j == i || !children[j].has_motion) continue;
      const auto [to_other, to_input] =
          is_polar ? polar_steps(own, children[j], input)
                   : std::pair(place_of(children[j]) - place_of(own), place_of(input) - place_of(own));
      if (const double size = glm::dot(to_other, to_other); size > 0)
        influence = std::min(influence, 1 - glm::dot(to_input, to_other) / size);
    }
    weights[i] = static_cast<float>(std::max(influence, 0.0));
  }
  // Far outside a polar tree every band can be empty, and the nearest child plays.
  if (std::ranges::all_of(weights, [](float weight) { return weight == 0; })) {
    const auto nearest = std::ranges::min_element(children, {}, [&](const Child& child) {
      return std::pair(!child.has_motion, glm::distance(place_of(child), place_of(input)));
    });
    weights[nearest - children.begin()] = 1;
  }
  normalise(weights);
}

}  // namespace

void weigh(const Tree& tree, std::span<const double> parameters, std::span<float> weights) {
  if (tree.children.empty()) return;
  const auto value = [&](controller::Index index) { return index == controller::k_none ? 0 : parameters[index]; };
  std::ranges::fill(weights, 0);
  if (tree.type == BlendType::simple_1d) return along_line(tree.children, value(tree.parameters[0]), weights);
  if (tree.type == BlendType::direct) {
    for (size_t i = 0; i < weights.size(); ++i)
      weights[i] = static_cast<float>(std::max(0.0, value(tree.children[i].weight)));
    if (tree.is_normalised) normalise(weights);
    return;
  }
  Child input{{value(tree.parameters[0]), value(tree.parameters[1])}};
  if (tree.type == BlendType::freeform_cartesian_2d) return by_bands(tree.children, input, false, weights);
  input.length = glm::length(place_of(input));
  input.angle = std::atan2(input.position[1], input.position[0]);
  if (tree.type == BlendType::simple_directional_2d) return by_direction(tree.children, input, weights);
  by_bands(tree.children, input, true, weights);
}

}  // namespace sinew::runtime
