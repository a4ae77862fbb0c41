cmake_minimum_required(VERSION 3.22)
project(warpsmith VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "GPU kernels at the assembler level")

option(WARPSMITH_BUILD_TOOLS "Build the command line and the examples" ${PROJECT_IS_TOP_LEVEL})
option(WARPSMITH_BUILD_TESTS "Build the tests (needs the tools)" ${PROJECT_IS_TOP_LEVEL})
option(WARPSMITH_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
add_subdirectory(kernels)
if(WARPSMITH_BUILD_TOOLS)
  add_subdirectory(bench)
  add_subdirectory(src/cli)
endif()
