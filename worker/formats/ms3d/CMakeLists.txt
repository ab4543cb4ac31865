sinew_library(ms3d PUBLIC sinew_rig PRIVATE sinew_image)
