find_program(PROTOC_PROGRAM protoc REQUIRED)
find_program(GRPC_PLUGIN_PROGRAM grpc_cpp_plugin REQUIRED)
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB own_protos CONFIGURE_DEPENDS sinew/*/*.proto)

set(sources "")
function(sinew_generate_proto root name)
  set(outputs ${generated}/${name}.pb.cc ${generated}/${name}.pb.h)
  set(options --cpp_out=${generated})
  if(ARGN STREQUAL "SERVICE")
    list(APPEND outputs ${generated}/${name}.grpc.pb.cc ${generated}/${name}.grpc.pb.h)
    list(APPEND options --grpc_out=${generated} --plugin=protoc-gen-grpc=${GRPC_PLUGIN_PROGRAM})
  endif()
  add_custom_command(OUTPUT ${outputs} COMMAND ${PROTOC_PROGRAM} -I ${root} ${options} ${root}/${name}.proto
                     DEPENDS ${own_protos} VERBATIM)
  set(sources ${sources} ${outputs} PARENT_SCOPE)
endfunction()

sinew_generate_proto(${CMAKE_CURRENT_SOURCE_DIR} sinew/v1/types)
sinew_generate_proto(${CMAKE_CURRENT_SOURCE_DIR} sinew/v1/cache)
sinew_generate_proto(${CMAKE_CURRENT_SOURCE_DIR} sinew/v1/build SERVICE)
sinew_generate_proto(${CMAKE_CURRENT_SOURCE_DIR} sinew/v1/playback SERVICE)
sinew_generate_proto(${CMAKE_CURRENT_SOURCE_DIR} sinew/v1/team SERVICE)
sinew_generate_proto(${CMAKE_CURRENT_SOURCE_DIR} sinew/inspector/preview)
sinew_generate_proto(${GRPC_PROTO_DIR} grpc/health/v1/health SERVICE)

add_library(sinew_proto STATIC ${sources})
target_include_directories(sinew_proto SYSTEM PUBLIC ${generated})
target_link_libraries(sinew_proto PUBLIC sinew_grpc)

install(DIRECTORY sinew/v1 DESTINATION ${CMAKE_INSTALL_DATADIR}/sinew/proto/sinew)
