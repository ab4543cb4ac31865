#pragma once

#include "worker/controller/hierarchy.hpp"
#include "worker/formats/unity/asset_file.hpp"

namespace sinew::unity {

// The objects below a prefab's Animator, or else below its root. `known` has those of the models and prefabs that it
// may be made from, by GUID; what comes from any other is left open. Throws InputError.
controller::Hierarchy read_prefab(const AssetFile& file, const std::map<std::string, controller::Hierarchy>& known);

}  // namespace sinew::unity
