# Code includes "bench/...", through a view that has nothing else of the source tree.
warpsmith_link(${CMAKE_CURRENT_SOURCE_DIR} ${WARPSMITH_VIEWS}/bench/bench)

# What verifies and times a kernel, which is all that the demo needs.
warpsmith_sources(sources baselines method references workloads)
warpsmith_join_batches(baselines references workloads INTO method)
add_library(warpsmith_bench STATIC ${sources})
target_include_directories(warpsmith_bench PUBLIC ${WARPSMITH_VIEWS}/bench)
target_link_libraries(warpsmith_bench PUBLIC warpsmith_kernels PRIVATE fmt::fmt)
warpsmith_collect(warpsmith_bench found_references.hpp WARPSMITH_EACH_REFERENCE
  "Reference reference_for_" ${CMAKE_CURRENT_SOURCE_DIR}/references/*.cpp)

# What only the command line adds: benchmarks of the host and of a user's kernel, and reports.
warpsmith_sources(sources host output own)
warpsmith_join_batches(host own INTO output)
add_library(warpsmith_bench_reports STATIC ${sources})
target_link_libraries(warpsmith_bench_reports
  PUBLIC warpsmith_bench warpsmith_formats
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

foreach(target warpsmith_bench warpsmith_bench_reports)
  warpsmith_configure(${target})
endforeach()
warpsmith_share_precompiled(warpsmith_bench warpsmith_bench_reports)

if(WARPSMITH_BUILD_TOOLS)
  add_executable(warpsmith-demo demo.cpp)
  target_link_libraries(warpsmith-demo PRIVATE warpsmith_bench fmt::fmt)
  warpsmith_configure(warpsmith-demo)
  warpsmith_optimize_lightly(warpsmith-demo)
endif()
