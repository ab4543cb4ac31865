sinew_library(assimp PUBLIC sinew_rig PRIVATE sinew_gltf)
set_source_files_properties(reader.cpp PROPERTIES COMPILE_DEFINITIONS SINEW_ASSIMP_VERSION="${assimp_VERSION}")
