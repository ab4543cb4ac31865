# Each folder uses only those above it.
add_subdirectory(os)
add_subdirectory(project)
add_subdirectory(cache)
add_subdirectory(watch)
add_subdirectory(build)
add_subdirectory(rpc)
add_subdirectory(daemon)
