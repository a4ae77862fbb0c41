warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(warpsmith_cli ${sources})
warpsmith_configure(warpsmith_cli)
warpsmith_optimize_lightly(warpsmith_cli)
set_target_properties(warpsmith_cli PROPERTIES OUTPUT_NAME warpsmith)
target_compile_definitions(warpsmith_cli PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpsmith_cli
  PRIVATE warpsmith::warpsmith warpsmith_bench_reports fmt::fmt CLI11::CLI11)
