sinew_library(procedural PUBLIC sinew_rig PRIVATE PkgConfig::hwy)
