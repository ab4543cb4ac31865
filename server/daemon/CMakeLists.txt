sinew_library(daemon PRIVATE sinew_rpc sinew_watch spdlog::spdlog)

add_executable(sinewd main.cpp)
target_link_libraries(sinewd PRIVATE sinew_daemon sinew_project CLI11::CLI11)
install(TARGETS sinewd)
