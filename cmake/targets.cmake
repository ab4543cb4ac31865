# Makes the current folder's sources into the static library sinew_<name>.
# PUBLIC and PRIVATE list what it may use; headers are included by their path from the repository's root.
function(sinew_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  add_library(sinew_${name} STATIC ${sources})
  target_include_directories(sinew_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(sinew_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
