add_executable(warpsmith-stress stress.cpp)
add_executable(warpsmith-consumer consumer/main.cpp)
foreach(target warpsmith-stress warpsmith-consumer)
  warpsmith_configure(${target})
  target_link_libraries(${target} PRIVATE warpsmith::warpsmith Threads::Threads)
endforeach()
add_dependencies(warpsmith-stress warpsmith_stand_in)

foreach(device cpu cuda)
  set(name "threads load and launch at once on ${device}")
  add_test(NAME ${name} COMMAND warpsmith-stress ${device} 8)
  set_tests_properties(${name} PROPERTIES
    LABELS threads ENVIRONMENT LD_LIBRARY_PATH=${stand_in_dir})
endforeach()

# A sanitizer has a `new` of its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_executable(warpsmith-launch-allocations launch_allocations.cpp)
  warpsmith_configure(warpsmith-launch-allocations)
  target_link_libraries(warpsmith-launch-allocations PRIVATE warpsmith::warpsmith)
  add_test(NAME "a launch allocates nothing" COMMAND warpsmith-launch-allocations)
  add_test(NAME "a launch allocates nothing on hip"
    COMMAND warpsmith-launch-allocations ${PROJECT_SOURCE_DIR}/tests/data/embedding/saxpy)
  set_tests_properties("a launch allocates nothing" "a launch allocates nothing on hip" PROPERTIES
    SKIP_REGULAR_EXPRESSION "SKIPPED because"
    ENVIRONMENT "LD_LIBRARY_PATH=${stand_in_dir};STAND_IN_DROPS_LAUNCHES=1")
endif()
add_test(NAME "a C++ program runs RMSNorm on its own memory" COMMAND warpsmith-consumer)
