sinew_library(remote PUBLIC sinew_cache PRIVATE nlohmann_json::nlohmann_json)
