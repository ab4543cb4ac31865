sinew_library(preview PUBLIC sinew_rpc PRIVATE sinew_gltf)
