add_executable(sinew-bench-conversion conversion.cpp)
target_link_libraries(sinew-bench-conversion PRIVATE sinew_jobs sinew_os PkgConfig::assimp)

add_executable(sinew-bench-accuracy accuracy.cpp)
target_link_libraries(sinew-bench-accuracy PRIVATE sinew_jobs sinew_os sinew_unity)
