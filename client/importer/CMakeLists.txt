sinew_library(importer PUBLIC sinew_rig PkgConfig::assimp PRIVATE sinew_image)

add_executable(sinew-import main.cpp)
target_link_libraries(sinew-import PRIVATE sinew_assimp sinew_gltf sinew_importer sinew_os)
install(TARGETS sinew-import)
