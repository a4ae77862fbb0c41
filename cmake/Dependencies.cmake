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
if(WARPSMITH_BUILD_TOOLS)
  warpsmith_dependency(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
endif()
if(WARPSMITH_BUILD_TESTS)
  warpsmith_dependency(Catch2 2.13 catchorg/Catch2 v3.5.4)
endif()
