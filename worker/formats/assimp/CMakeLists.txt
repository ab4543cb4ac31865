sinew_library(assimp PUBLIC sinew_rig PRIVATE sinew_gltf)
