sinew_library(unity PUBLIC sinew_controller sinew_humanoid PRIVATE PkgConfig::yaml PkgConfig::xxhash ZLIB::ZLIB)
