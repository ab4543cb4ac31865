sinew_library(image PUBLIC sinew_rig)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(sinew_image SYSTEM PRIVATE ${STB_INCLUDE_DIR})
