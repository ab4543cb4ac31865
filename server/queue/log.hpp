#pragma once

#include <spdlog/common.h>

#include <nlohmann/json.hpp>
#include <string_view>

namespace sinew::queue {

using Level = spdlog::level::level_enum;

// One JSON object a line on standard error, with `time`, `level` and `event` first. Thread-safe.
void log(Level level, std::string_view event, const nlohmann::ordered_json& fields = nlohmann::ordered_json::object());

}  // namespace sinew::queue
