cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES CXX)

find_package(snf 0.1 REQUIRED)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE snf::snf)
