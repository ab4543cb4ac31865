#pragma once

#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>

namespace sinew::cli {

using Json = nlohmann::ordered_json;

inline std::string json_line(const Json& object) {
  // GitHub's runner takes `##[` anywhere in a line for a command.
  return absl::StrReplaceAll(object.dump(-1, ' ', false, Json::error_handler_t::replace), {{"##[", "#\\u0023["}}) +
         "\n";
}

}  // namespace sinew::cli
