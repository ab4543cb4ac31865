sinew_library(bvh PUBLIC sinew_rig PRIVATE FastFloat::fast_float)
