#pragma once

#include <functional>

#include "worker/formats/unity/asset_file.hpp"

namespace sinew::unity {

struct MergeSettings {
  std::function<bool(const std::string& layer)> takes_layer;  // All, if empty.
  // Which of VRChat's playable layers the graph is, so that behaviours which name its layers can follow them.
  std::optional<size_t> playable;
};

// Adds the layers of the file's AnimatorController, with all that they reach, after the graph's own. Parameters of one
// name are shared. Returns the names of all the file's layers. Throws InputError.
std::vector<std::string> read_controller(const AssetFile& file, const MergeSettings& settings, controller::Graph& graph,
                                         Diagnostics& warnings);

}  // namespace sinew::unity
