sinew_library(queue PUBLIC sinew_build spdlog::spdlog nlohmann_json::nlohmann_json PRIVATE PkgConfig::nats)

add_executable(sinew-worker main.cpp)
target_link_libraries(sinew-worker PRIVATE sinew_queue CLI11::CLI11)
install(TARGETS sinew-worker)
