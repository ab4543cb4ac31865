sinew_library(packed PUBLIC sinew_rig PRIVATE PkgConfig::zstd)
