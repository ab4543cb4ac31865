#include "worker/runtime/status.hpp"

#include <cmath>

namespace sinew::runtime {

Status::Status(const Program& played)
    : program(&played), layers(played.layers.size()), values(played.parameters.size()), parameters(values.size()) {
  for (size_t i = 0; i < layers.size(); ++i) layers[i].weight = played.layers[i].weight;
  for (Index i = 0; i < values.size(); ++i) {
    store(i, played.graph.parameters[i].default_value());
    parameters[i].has_changed = false;
  }
}

void Status::store(Index parameter, double value) {
  if (std::isnan(value)) value = 0;
  switch (program->parameters[parameter].type) {
    case controller::ParameterType::floating:
      value = static_cast<float>(std::clamp(value, -k_largest_float, k_largest_float));
      break;
    case controller::ParameterType::integer: value = std::trunc(std::clamp<double>(value, INT32_MIN, INT32_MAX)); break;
    default: value = value != 0 ? 1 : 0;
  }
  parameters[parameter].has_changed |= value != values[parameter];
  values[parameter] = value;
}

void Status::set_weight(Index layer, float weight) {
  weight = layer == 0 ? 1 : (weight > 0 ? std::min(weight, 1.0F) : 0);
  layers[layer].has_changed_weight |= weight != layers[layer].weight;
  layers[layer].weight = weight;
}

}  // namespace sinew::runtime
