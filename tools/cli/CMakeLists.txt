warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(warpsmith_cli ${sources})
warpsmith_configure(warpsmith_cli)
set_target_properties(warpsmith_cli PROPERTIES OUTPUT_NAME warpsmith)
target_compile_definitions(warpsmith_cli PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}")
# Only these still use private headers.
set_source_files_properties(check.cpp input.cpp isa.cpp lift.cpp run.cpp
  PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(warpsmith_cli
  PRIVATE warpsmith::warpsmith warpsmith_bench_reports fmt::fmt CLI11::CLI11)
