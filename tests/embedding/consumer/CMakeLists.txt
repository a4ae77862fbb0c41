# Someone else's project, which finds an installed Warpsmith, or builds it from WARPSMITH_SOURCE.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(WARPSMITH_SOURCE)
  add_subdirectory(${WARPSMITH_SOURCE} warpsmith EXCLUDE_FROM_ALL)
else()
  find_package(warpsmith 0.1 REQUIRED)
endif()
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE warpsmith::warpsmith)
