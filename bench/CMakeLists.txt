warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX /demo.cpp$)
add_library(warpsmith_bench STATIC ${sources})
warpsmith_configure(warpsmith_bench)
warpsmith_share_precompiled(warpsmith_bench)
target_include_directories(warpsmith_bench
  PRIVATE ${PROJECT_SOURCE_DIR}/src
  INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(warpsmith_bench
  PUBLIC warpsmith_kernels
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

add_executable(warpsmith-demo demo.cpp)
warpsmith_configure(warpsmith-demo)
target_link_libraries(warpsmith-demo PRIVATE warpsmith_bench fmt::fmt)
