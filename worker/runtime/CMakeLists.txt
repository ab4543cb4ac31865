sinew_library(runtime PUBLIC sinew_controller sinew_humanoid sinew_procedural PRIVATE PkgConfig::hwy PkgConfig::xxhash)
