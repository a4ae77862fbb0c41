# The settings that every target of this project has.
function(warpsmith_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  if(NOT SKBUILD)  # Nobody reads them under pip, and they take time.
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic $<$<BOOL:${WARPSMITH_WERROR}>:-Werror>)
  endif()
  target_compile_options(${target} PRIVATE
    # The CPU device must round a multiply and an add separately, as the kernel says.
    -ffp-contract=off
    # Otherwise position-independent code inlines no function that another file can call.
    -fno-semantic-interposition
    # Keeps the paths in `.file` directives and in errors short, and alike on every machine.
    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC mistakes the source files of a unity batch for headers.
    target_compile_options(${target} PRIVATE $<$<BOOL:${CMAKE_UNITY_BUILD}>:-Wno-subobject-linkage>)
    # It spends a tenth of a batch's time collecting garbage, unless it may first use 768 MiB.
    target_compile_options(${target} PRIVATE
      $<$<BOOL:${CMAKE_UNITY_BUILD}>:--param=ggc-min-heapsize=786432>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 warns falsely about `"text" + std::string` (GCC bug 105329), under three names.
    target_compile_options(${target} PRIVATE
      -Wno-restrict -Wno-stringop-overflow -Wno-array-bounds)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # libstdc++ 12's own stable_sort calls a function that it deprecates.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
endfunction()

function(warpsmith_batch_of variable folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER ${folder} batch)
  set(${variable} ${batch} PARENT_SCOPE)
endfunction()

# Sets `variable` to every C++ source file in the given folders and their subfolders.
#
# A unity build compiles each folder as one file, so that its headers and templates are compiled
# once. The local names of a folder's files must therefore differ.
function(warpsmith_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    warpsmith_batch_of(batch ${folder})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# warpsmith_join_batches(FOLDER... INTO FOLDER): compiles small folders with another one, because
# every batch costs about two seconds whatever its size.
function(warpsmith_join_batches)
  cmake_parse_arguments(PARSE_ARGV 0 joined "" INTO "")
  warpsmith_sources(sources ${joined_UNPARSED_ARGUMENTS})
  warpsmith_batch_of(batch ${joined_INTO})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${batch})
endfunction()

# For code that no benchmark and no launch waits for. It compiles in a quarter less time. Clang is
# left out, because it rejects a precompiled header of another level.
function(warpsmith_optimize_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O1>)
  endforeach()
endfunction()

set(WARPSMITH_STANDARD_HEADERS <algorithm> <array> <bit> <cmath> <filesystem> <functional> <map>
  <memory> <optional> <set> <span> <string> <vector> <fmt/core.h>)

# Parsing the standard headers is a third of the time that a file takes. The sanitizer builds do
# without this, and so find a missing #include.
function(warpsmith_precompile target)
  if(WARPSMITH_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE ${WARPSMITH_STANDARD_HEADERS} ${ARGN})
  endif()
endfunction()

# The same, for targets that have no compiler options of their own and can share one header.
function(warpsmith_share_precompiled)
  if(WARPSMITH_PRECOMPILE)
    foreach(target IN LISTS ARGN)
      target_precompile_headers(${target} REUSE_FROM warpsmith_precompiled)
    endforeach()
  endif()
endfunction()

if(WARPSMITH_PRECOMPILE)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(warpsmith_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  warpsmith_configure(warpsmith_precompiled)
  warpsmith_precompile(warpsmith_precompiled)
  target_link_libraries(warpsmith_precompiled PRIVATE fmt::fmt)
endif()
