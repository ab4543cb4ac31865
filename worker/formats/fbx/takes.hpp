#pragma once

#include "worker/formats/fbx/scene.hpp"

// Which curves make up each take. Since version 7000 they are objects in layers; before, a take held them itself.
namespace sinew::fbx {

// Of one property, which has one component or three.
struct CurveSet {
  size_t layer = 0;
  std::string_view property;
  std::array<Record, 3> curves;
  Record defaults;  // Has properties `d|X` and so on, for components without keys.
};

struct Layer {
  bool is_additive = true;        // Otherwise it overrides.
  bool turns_as_a_whole = true;   // Rotations combine as rotations, and not angle by angle.
  bool multiplies_scales = true;  // Otherwise they combine as plain numbers.
  double percent = 100;
  Record percent_curve;
};

struct Take {
  std::string name;
  Record origin;
  double start = 0;  // Seconds. Equal to `stop` if the file does not say.
  double stop = 0;
  std::vector<Layer> layers;
  std::unordered_map<const Object*, std::vector<CurveSet>> curves;  // By the property's owner, lowest layer first.
};

// Throws InputError.
std::vector<Take> find_takes(const Scene& scene, rig::ValueBudget& budget);

}  // namespace sinew::fbx
