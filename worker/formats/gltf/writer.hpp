#pragma once

#include <string>

#include "worker/base/stream.hpp"
#include "worker/rig/model.hpp"

namespace sinew::gltf {

enum class Container : uint8_t { text, binary };

// One file that holds everything, textures too. Clips keep the keys that they have; their wrap mode and events go in
// `extras`. `source` is named if the model is too large. Throws InputError.
void write(const rig::Model& model, Container container, const std::string& source, ByteSink& sink);

}  // namespace sinew::gltf
