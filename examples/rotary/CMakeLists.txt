cmake_minimum_required(VERSION 3.22)
project(rotary CXX)

if(NOT TARGET warpsmith::warpsmith)
  find_package(warpsmith REQUIRED)
endif()
add_executable(example-rotary rotary.cpp)
target_link_libraries(example-rotary PRIVATE warpsmith::warpsmith)
