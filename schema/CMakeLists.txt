# Each folder's migrations become a list of string literals, in order. Migration N takes a database to user_version N.
foreach(folder migrations server)
  file(GLOB migrations CONFIGURE_DEPENDS ${folder}/*.sql)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})
  set(literals "")
  foreach(migration IN LISTS migrations)
    file(READ ${migration} sql)
    string(APPEND literals "R\"sql(${sql})sql\",\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/schema/${folder}.inc CONTENT "@literals@" @ONLY)
endforeach()

add_library(sinew_schema INTERFACE)
target_include_directories(sinew_schema SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)

file(GLOB json_schemas CONFIGURE_DEPENDS *.schema.json)
install(FILES ${json_schemas} DESTINATION ${CMAKE_INSTALL_DATADIR}/sinew/schema)
