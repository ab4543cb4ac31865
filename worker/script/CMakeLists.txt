sinew_library(script PUBLIC sinew_base PRIVATE FastFloat::fast_float PkgConfig::utf8proc nlohmann_json::nlohmann_json)
