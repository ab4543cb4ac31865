#pragma once

#include <string>
#include <string_view>

#include "worker/humanoid/bone_map.hpp"
#include "worker/humanoid/survey.hpp"

// Telling the user why a rig is no humanoid.
namespace sinew::humanoid {

// The required bones that names alone point to. With no body found, this shows which parts are missing.
BoneMap map_by_name_alone(const Survey& survey);

// Throws InputError with the required bones that `map` lacks, and the joints that might play them.
void require_complete(const Survey& survey, const BoneMap& map, const std::string& path);

// Throws InputError with `code` unless each bone's joint lies below that of its human parent.
void require_hierarchy(const Survey& survey, const BoneMap& map, std::string_view code, const std::string& path);

}  // namespace sinew::humanoid
