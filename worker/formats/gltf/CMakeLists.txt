sinew_library(gltf PUBLIC sinew_rig PRIVATE simdjson::simdjson nlohmann_json::nlohmann_json sinew_image)
