add_executable(warpsmith_cli
  bench.cpp
  check.cpp
  common.cpp
  compile.cpp
  emit.cpp
  fmt.cpp
  folder_walk.cpp
  input.cpp
  isa.cpp
  layout.cpp
  layout_picture.cpp
  lift.cpp
  main.cpp
  roundtrip.cpp
  run.cpp
  tune.cpp)
warpsmith_configure(warpsmith_cli)
set_target_properties(warpsmith_cli PROPERTIES OUTPUT_NAME warpsmith)
target_compile_definitions(warpsmith_cli PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}")
target_include_directories(warpsmith_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(warpsmith_cli PRIVATE warpsmith_bench fmt::fmt CLI11::CLI11)
