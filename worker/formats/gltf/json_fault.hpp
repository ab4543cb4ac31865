#pragma once

#include <string>
#include <string_view>

#include "worker/base/diagnostic.hpp"

namespace sinew::gltf {

// simdjson says that JSON is bad but not where, so a slower parser finds the place. `json` is a part of `file`.
Diagnostic locate_json_fault(const std::string& path, std::string_view file, std::string_view json,
                             std::string_view cause);

}  // namespace sinew::gltf
