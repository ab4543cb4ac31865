# The migrations become a list of string literals, in order. Migration N takes a database to user_version N.
file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})
set(literals "")
foreach(migration IN LISTS migrations)
  file(READ ${migration} sql)
  string(APPEND literals "R\"sql(${sql})sql\",\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/schema/migrations.inc CONTENT "@literals@" @ONLY)

add_library(sinew_schema INTERFACE)
target_include_directories(sinew_schema SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)

file(GLOB json_schemas CONFIGURE_DEPENDS *.schema.json)
install(FILES ${json_schemas} DESTINATION ${CMAKE_INSTALL_DATADIR}/sinew/schema)
