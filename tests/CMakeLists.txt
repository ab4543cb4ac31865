find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(sinew_test_support STATIC ${sources})
target_link_libraries(sinew_test_support PUBLIC sinew_build sinew_dsl sinew_fbx GTest::gmock_main ZLIB::ZLIB
                                                nlohmann_json::nlohmann_json)
target_compile_options(sinew_test_support PUBLIC -O0) # Tests spend their time in the code under test.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS server/*.cpp worker/*.cpp fuzz/*_test.cpp)
add_executable(sinew-tests ${sources})
target_link_libraries(sinew-tests PRIVATE sinew_test_support sinew_fuzz_targets sinew_crab sinew_graphviz sinew_rhai PkgConfig::hwy)
add_test(NAME unit COMMAND sinew-tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# A program of its own, since it replaces the allocator to count with it.
file(GLOB sources CONFIGURE_DEPENDS library/*.cpp)
add_executable(sinew-library-tests ${sources})
target_link_libraries(sinew-library-tests PRIVATE sinew_test_support Sinew::runtime)
add_test(NAME library COMMAND sinew-library-tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_dependencies(sinew-tests sinew-library-tests)

# The independent readers of glTF, in the build folder.
find_program(NPM_PROGRAM npm REQUIRED)
file(GLOB gltf_checker e2e/gltf/*)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/gltf/check.mjs DEPENDS ${gltf_checker}
                   COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/e2e/gltf ${PROJECT_BINARY_DIR}/gltf
                   COMMAND ${NPM_PROGRAM} ci --prefix ${PROJECT_BINARY_DIR}/gltf --ignore-scripts --no-audit --no-fund --silent
                   COMMAND ${CMAKE_COMMAND} -E touch ${PROJECT_BINARY_DIR}/gltf/check.mjs)
add_custom_target(gltf-checker DEPENDS ${PROJECT_BINARY_DIR}/gltf/check.mjs)
add_dependencies(sinew-tests gltf-checker)

# Debian's Python, which is the one that its gRPC package is for.
find_program(PYTHON_PROGRAM python3 HINTS /usr/bin REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS e2e/test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME e2e.${name} COMMAND ${PYTHON_PROGRAM} -B -m unittest ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e.${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT "SINEW_BUILD_DIR=${PROJECT_BINARY_DIR};SINEW_SANITIZERS=${SINEW_SANITIZERS}")
endforeach()
