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
    # GCC 12 warns falsely about `"text" + std::string` (GCC bug 105329).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # libstdc++ 12's own stable_sort calls a function that it deprecates.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
endfunction()
