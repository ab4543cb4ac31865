add_subdirectory(base)
add_subdirectory(rig)
add_subdirectory(formats/bvh)
add_subdirectory(formats/gltf)
