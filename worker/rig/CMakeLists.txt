sinew_library(rig PUBLIC sinew_base glm::glm PRIVATE PkgConfig::hwy)
