cmake_minimum_required(VERSION 3.25)
project(Player LANGUAGES C CXX)

find_package(Sinew 0.2 REQUIRED)

add_executable(player player.cpp)
target_link_libraries(player PRIVATE Sinew::runtime)

add_executable(player-c player.c)
target_link_libraries(player-c PRIVATE Sinew::runtime)
