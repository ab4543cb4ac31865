sinew_library(daemon PUBLIC sinew_remote PRIVATE sinew_rpc sinew_watch sinew_web spdlog::spdlog)

add_executable(sinewd main.cpp)
target_link_libraries(sinewd PRIVATE sinew_daemon sinew_shared CLI11::CLI11)
install(TARGETS sinewd)
