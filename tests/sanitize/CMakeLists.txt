# The tests of `warpsmith sanitize`. The CUDA programs in the subfolders are built as tests run.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpsmith-sanitize-tests ${sources})
warpsmith_configure_tests(warpsmith-sanitize-tests)
warpsmith_precompile(warpsmith-sanitize-tests ../harness/catch.hpp)
target_compile_definitions(warpsmith-sanitize-tests PRIVATE
  WARPSMITH_SUBSTITUTES_DIR="${WARPSMITH_SUBSTITUTES_DIR}"
  WARPSMITH_PROGRAMS_DIR="${CMAKE_CURRENT_BINARY_DIR}/programs")
target_link_libraries(warpsmith-sanitize-tests PRIVATE
  warpsmith_harness warpsmith_sanitize_binary warpsmith_sanitize_command warpsmith_sanitize_model)
add_dependencies(warpsmith-sanitize-tests warpsmith_cli)
catch_discover_tests(warpsmith-sanitize-tests TEST_PREFIX sanitize/
  PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED because")

if(WARPSMITH_BUILD_FUZZER)
  add_executable(warpsmith-fuzz-images fuzz/images.cpp)
  warpsmith_configure(warpsmith-fuzz-images)
  target_link_libraries(warpsmith-fuzz-images PRIVATE warpsmith_sanitize_binary)
  target_link_options(warpsmith-fuzz-images PRIVATE -fsanitize=fuzzer)
endif()
