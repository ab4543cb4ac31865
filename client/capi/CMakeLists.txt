add_library(aac SHARED aac.cpp)
target_link_libraries(aac PRIVATE sinew_crab sinew_dsl)
target_link_options(aac PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/aac.map)

add_executable(aac-dump aac_dump.cpp)
target_link_libraries(aac-dump PRIVATE sinew_console)

install(TARGETS aac aac-dump)
install(FILES aac.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sinew)
