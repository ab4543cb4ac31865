sinew_library(runtime PUBLIC sinew_controller sinew_humanoid PRIVATE PkgConfig::hwy PkgConfig::xxhash)
