cmake_minimum_required(VERSION 3.25)
project(Sinew VERSION 0.1.0 DESCRIPTION "Animation asset build service" LANGUAGES C CXX)

option(SINEW_BUILD_TESTS "Build the tests" ON)
option(SINEW_BUILD_BENCHMARKS "Build the benchmarks, which need Assimp as a peer" OFF)
option(SINEW_WERROR "Treat compiler warnings as errors" OFF)
option(SINEW_STATIC_GRPC "Link gRPC, Protocol Buffers and Abseil statically, for a faster start" ON)
set(SINEW_SANITIZERS "" CACHE STRING "Argument of -fsanitize=, such as address,undefined")

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(schema)
add_subdirectory(worker)
add_subdirectory(server)
add_subdirectory(client)

if(SINEW_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
