add_subdirectory(library)
add_subdirectory(console)
add_subdirectory(capi)
add_subdirectory(cli)
