# All but `main` is a library, because the Python extension has the command line too.
warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(warpsmith_commands STATIC ${sources})
warpsmith_configure(warpsmith_commands)
warpsmith_optimize_lightly(warpsmith_commands)
target_compile_definitions(warpsmith_commands PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpsmith_commands
  PRIVATE warpsmith::warpsmith warpsmith_bench_reports fmt::fmt CLI11::CLI11)

if(WARPSMITH_BUILD_TOOLS)
  add_executable(warpsmith_cli main.cpp)
  warpsmith_configure(warpsmith_cli)
  set_target_properties(warpsmith_cli PROPERTIES OUTPUT_NAME warpsmith)
  target_link_libraries(warpsmith_cli PRIVATE warpsmith_commands)
endif()
