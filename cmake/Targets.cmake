# The settings that every target of this project has.
function(warpsmith_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic $<$<BOOL:${WARPSMITH_WERROR}>:-Werror>
    # The CPU device must round a multiply and an add separately, as the kernel says.
    -ffp-contract=off
    # Otherwise position-independent code inlines no function that another file can call.
    -fno-semantic-interposition
    # Keeps the paths in `.file` directives and in errors short, and alike on every machine.
    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 warns falsely about `"text" + std::string` (GCC bug 105329), under three names.
    target_compile_options(${target} PRIVATE
      -Wno-restrict -Wno-stringop-overflow -Wno-array-bounds)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # libstdc++ 12's own stable_sort calls a function that it deprecates.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
endfunction()

# Parsing the standard headers is a third of the time that a file takes. The sanitizer builds do
# without this, and so find a missing #include.
function(warpsmith_precompile target)
  if(WARPSMITH_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <bit> <cmath> <filesystem>
      <functional> <map> <memory> <optional> <set> <span> <string> <vector> <fmt/core.h> ${ARGN})
  endif()
endfunction()

# The same, for libraries that are compiled with the options of the first layer.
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
