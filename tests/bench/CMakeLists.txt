add_executable(sinew-bench-conversion conversion.cpp)
target_link_libraries(sinew-bench-conversion PRIVATE sinew_jobs sinew_os PkgConfig::assimp)

add_executable(sinew-bench-accuracy accuracy.cpp)
target_link_libraries(sinew-bench-accuracy PRIVATE sinew_jobs sinew_os sinew_unity)

find_package(benchmark REQUIRED)
add_executable(sinew-bench playback.cpp)
target_compile_definitions(sinew-bench PRIVATE SINEW_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(sinew-bench PRIVATE Sinew::runtime benchmark::benchmark fmt::fmt)

add_executable(sinew-bench-team team.cpp)
target_link_libraries(sinew-bench-team PRIVATE sinew_remote)
