# The substitutes for libcudart.so.12 and libcudart.so.13, which are thin layers over the driver's.
warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX /release.cpp$)
warpsmith_unsupported_calls(unsupported runtime)
add_library(warpsmith_sanitize_runtime OBJECT ${sources} ${unsupported})
warpsmith_configure(warpsmith_sanitize_runtime)
warpsmith_optimize_lightly(warpsmith_sanitize_runtime)
target_include_directories(warpsmith_sanitize_runtime PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(warpsmith_sanitize_runtime PUBLIC warpsmith_headers)

foreach(major 12 13)
  set(target warpsmith_sanitize_runtime${major})
  add_library(${target} SHARED release.cpp)
  # A program asks for each symbol under a version that is the library's name.
  warpsmith_cuda_library(${target} cudart ${major}
    "libcudart.so.${major} { global: cuda*; __cuda*; local: *; };")
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  target_compile_definitions(${target} PRIVATE WARPSMITH_CUDA_MAJOR=${major})
  target_link_libraries(${target} PRIVATE warpsmith_sanitize_runtime warpsmith_sanitize_driver)
endforeach()
