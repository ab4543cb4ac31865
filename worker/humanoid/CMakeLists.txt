sinew_library(humanoid PUBLIC sinew_rig PRIVATE PkgConfig::hwy)
