# The kernels see the public headers only, as any user's kernel would.
warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(warpsmith_kernels STATIC ${sources})
set_source_files_properties(common/tuning_file.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src SKIP_UNITY_BUILD_INCLUSION ON)
warpsmith_configure(warpsmith_kernels)
warpsmith_share_precompiled(warpsmith_kernels)
target_include_directories(warpsmith_kernels PRIVATE .)
target_link_libraries(warpsmith_kernels
  PUBLIC warpsmith_headers warpsmith_runtime warpsmith_tile
  PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
