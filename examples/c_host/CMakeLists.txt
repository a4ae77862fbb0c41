cmake_minimum_required(VERSION 3.22)
project(c_host C)

if(NOT TARGET warpsmith::c)
  find_package(warpsmith REQUIRED)
endif()
add_executable(example-c-host main.c)
target_link_libraries(example-c-host PRIVATE warpsmith::c m)
