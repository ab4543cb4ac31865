sinew_library(fbx PUBLIC sinew_rig PRIVATE sinew_image FastFloat::fast_float PkgConfig::deflate)
