# An installed package comes first. The pinned download is for machines that have none.
include(FetchContent)

macro(warpsmith_dependency package minimum repository tag)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND OR ${package}_VERSION VERSION_LESS ${minimum})
    message(STATUS "${package} ${minimum} or later is not installed: fetching ${tag}")
    FetchContent_Declare(${package}
      GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

# warpsmith_static_dependency(NAME REPOSITORY TAG SOURCE...): the target warpsmith_NAME, for a C
# library that is linked statically, so that a wheel needs no other file. Many distributions ship no
# CMake package for these. Of a download, only the sources that match these globs are compiled.
function(warpsmith_static_dependency name repository tag)
  find_path(WARPSMITH_${name}_HEADERS ${name}.h)
  find_library(WARPSMITH_${name}_LIBRARY lib${name}.a)
  if(WARPSMITH_${name}_HEADERS AND WARPSMITH_${name}_LIBRARY)
    add_library(warpsmith_${name} INTERFACE)
    target_include_directories(warpsmith_${name} SYSTEM INTERFACE ${WARPSMITH_${name}_HEADERS})
    target_link_libraries(warpsmith_${name} INTERFACE ${WARPSMITH_${name}_LIBRARY})
    return()
  endif()
  message(STATUS "lib${name}.a is not installed: fetching ${tag}")
  FetchContent_Declare(${name}
    GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON
    SOURCE_SUBDIR lib)
  FetchContent_MakeAvailable(${name})
  list(TRANSFORM ARGN PREPEND ${${name}_SOURCE_DIR}/lib/ OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns})
  add_library(warpsmith_${name} STATIC ${sources})
  set_target_properties(warpsmith_${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(warpsmith_${name} SYSTEM PUBLIC ${${name}_SOURCE_DIR}/lib)
  target_compile_definitions(warpsmith_${name} PRIVATE ZSTD_DISABLE_ASM)
endfunction()

find_package(Threads REQUIRED)
warpsmith_dependency(fmt 8.1 fmtlib/fmt 10.2.1)
warpsmith_dependency(nlohmann_json 3.10 nlohmann/json v3.11.3)
if(WARPSMITH_BUILD_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
    ${SKBUILD_SABI_COMPONENT})
  foreach(package nanobind tvm_ffi)
    execute_process(COMMAND ${Python_EXECUTABLE} -c
      "from importlib.util import find_spec; print(find_spec('${package}').origin, end='')"
      OUTPUT_VARIABLE origin ERROR_QUIET)
    if(NOT origin)
      message(FATAL_ERROR "${Python_EXECUTABLE} lacks ${package}: see pyproject.toml")
    endif()
    cmake_path(GET origin PARENT_PATH WARPSMITH_PYTHON_${package})
  endforeach()
endif()
find_path(WARPSMITH_DLPACK_DIR dlpack/dlpack.h PATHS ${WARPSMITH_PYTHON_tvm_ffi}/include)
if(NOT WARPSMITH_DLPACK_DIR)
  message(STATUS "DLPack is not installed: fetching v1.1")
  # Its one header is all that is wanted, and that folder has no CMakeLists.txt.
  FetchContent_Declare(dlpack
    GIT_REPOSITORY https://github.com/dmlc/dlpack.git GIT_TAG v1.1 GIT_SHALLOW ON
    SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(dlpack)
  set(WARPSMITH_DLPACK_DIR ${dlpack_SOURCE_DIR}/include)
endif()
if(WARPSMITH_BUILD_TOOLS OR WARPSMITH_BUILD_PYTHON)
  warpsmith_dependency(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
endif()
if(WARPSMITH_BUILD_SANITIZE)
  enable_language(C)
  warpsmith_static_dependency(zstd facebook/zstd v1.5.6 common/*.c decompress/*.c)
  warpsmith_static_dependency(lz4 lz4/lz4 v1.10.0 lz4.c)
endif()
if(WARPSMITH_BUILD_TESTS)
  warpsmith_dependency(Catch2 2.13 catchorg/Catch2 v3.5.4)
endif()
