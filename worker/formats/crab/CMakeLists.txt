sinew_library(crab PUBLIC sinew_controller PRIVATE nlohmann_json::nlohmann_json)
