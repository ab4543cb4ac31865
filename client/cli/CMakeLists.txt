find_package(pugixml REQUIRED)
sinew_library(cli PUBLIC sinew_console sinew_remote CLI11::CLI11
                  PRIVATE sinew_build sinew_client sinew_dsl sinew_graphviz sinew_rhai nlohmann_json::nlohmann_json pugixml::pugixml)

add_executable(sinew main.cpp)
target_link_libraries(sinew PRIVATE sinew_cli)
install(TARGETS sinew)
