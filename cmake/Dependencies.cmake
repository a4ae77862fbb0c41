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
if(WARPSMITH_BUILD_TESTS)
  warpsmith_dependency(Catch2 2.13 catchorg/Catch2 v3.5.4)
endif()
