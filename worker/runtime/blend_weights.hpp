#pragma once

#include <span>
#include <vector>

#include "worker/controller/graph.hpp"

namespace sinew::runtime {

// Beyond any real value, and small enough that a parameter which feeds on itself cannot overflow a pose.
inline constexpr double k_largest_float = 1e9;

// A blend tree, with its parameters by their indices. One that is missing reads as 0.
struct Tree {
  struct Child {
    controller::Point position{};  // In a 1D tree, the first is its threshold, and those ascend.
    double length = 0;             // Of the position.
    double angle = 0;
    controller::Index weight = controller::k_none;
    bool has_motion = false;
  };

  controller::BlendType type{};
  std::array<controller::Index, 2> parameters{};
  std::vector<Child> children;
  bool is_normalised = false;
  std::string name;
};

// One weight for each child, none negative.
void weigh(const Tree& tree, std::span<const double> parameters, std::span<float> weights);

}  // namespace sinew::runtime
