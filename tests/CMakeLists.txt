if(NOT WARPSMITH_BUILD_SANITIZE)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tools/sanitize/driver/model driver_model)
endif()
set(stand_in_dir ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
warpsmith_sources(sources stand_in)
add_library(warpsmith_stand_in MODULE ${sources})
# It takes longer to optimize than it ever runs.
set_source_files_properties(stand_in/code_object.cpp stand_in/hip.cpp stand_in/jit.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
warpsmith_configure(warpsmith_stand_in)
set_target_properties(warpsmith_stand_in PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${stand_in_dir} OUTPUT_NAME cuda SUFFIX .so.1)
target_include_directories(warpsmith_stand_in
  PRIVATE . ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(warpsmith_stand_in
  PRIVATE warpsmith_headers warpsmith_sanitize_model warpsmith_formats fmt::fmt
          nlohmann_json::nlohmann_json)
add_custom_command(TARGET warpsmith_stand_in POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 ${stand_in_dir}/libamdhip64.so.7
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 ${stand_in_dir}/libcublas.so.13
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 ${stand_in_dir}/libcublasLt.so.13)

add_library(warpsmith_sweep STATIC harness/commands.cpp sweep/examples.cpp sweep/near_misses.cpp
  sweep/referee.cpp sweep/modules.cpp)
warpsmith_configure(warpsmith_sweep)
target_compile_options(warpsmith_sweep PRIVATE -O0)
target_include_directories(warpsmith_sweep PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(warpsmith_sweep PRIVATE WARPSMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(warpsmith_sweep PUBLIC warpsmith_headers warpsmith_ptx_checker fmt::fmt)

add_executable(warpsmith-sweep sweep/main.cpp)
warpsmith_configure(warpsmith-sweep)
target_link_libraries(warpsmith-sweep PRIVATE warpsmith_sweep)

# The settings of a target that has Catch2's tests.
function(warpsmith_configure_tests target)
  # Test files reuse the names of their local helpers.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  warpsmith_configure(${target})
  # The tests' own code is not where their time goes, and it builds twice as fast like this.
  target_compile_options(${target} PRIVATE -O0)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
    target_compile_options(${target} PRIVATE -Wno-c2y-extensions)  # Catch2's __COUNTER__
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE
    WARPSMITH_COMPILER="${CMAKE_CXX_COMPILER}"
    WARPSMITH_BINARY_DIR="$<TARGET_FILE_DIR:warpsmith_cli>"
    WARPSMITH_STAND_IN_DIR="${stand_in_dir}")
  target_link_libraries(${target}
    PRIVATE warpsmith::warpsmith warpsmith_sweep Catch2::Catch2 nlohmann_json::nlohmann_json)
endfunction()

add_library(warpsmith_harness OBJECT harness/harness.cpp harness/main.cpp)
warpsmith_configure_tests(warpsmith_harness)

warpsmith_sources(sources
  amdgcn bench cli docs growth harness interp kernels ptx runtime support tile)
list(FILTER sources EXCLUDE REGEX "/harness/(commands|harness|main).cpp$")
file(GLOB embedding_tests CONFIGURE_DEPENDS embedding/*_test.cpp)
add_executable(warpsmith-tests
  ${sources} ${embedding_tests} embedding/fixtures.cpp fuzz/properties.cpp)
warpsmith_configure_tests(warpsmith-tests)
warpsmith_precompile(warpsmith-tests harness/catch.hpp)
target_compile_definitions(warpsmith-tests PRIVATE
  WARPSMITH_USER_FLAGS="${CMAKE_CURRENT_BINARY_DIR}/user_flags.txt"
  WARPSMITH_INCLUDE_PATHS="${CMAKE_CURRENT_BINARY_DIR}/include_paths"
  WARPSMITH_SHARED_LIBRARY="$<TARGET_FILE:warpsmith_c>")
target_link_libraries(warpsmith-tests PRIVATE warpsmith_harness warpsmith_bench_reports)
add_dependencies(warpsmith-tests warpsmith_cli warpsmith-demo warpsmith_examples
  example-c-host warpsmith-stress warpsmith_stand_in)
add_subdirectory(embedding)

# How a test compiles a user's program against this build.
file(GENERATE OUTPUT user_flags.txt CONTENT "-std=c++20 -Wall -Wextra -Werror ${CMAKE_CXX_FLAGS}
  -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_BINARY_DIR}/generated/include
  $<TARGET_FILE:warpsmith_amdgcn_builder> $<TARGET_FILE:warpsmith_amdgcn_analysis>
  $<TARGET_FILE:warpsmith_amdgcn_checker> $<TARGET_FILE:warpsmith_amdgcn_ir>
  $<TARGET_FILE:warpsmith_ptx_builder> $<TARGET_FILE:warpsmith_ptx_checker>
  $<TARGET_FILE:warpsmith_ptx_ir> $<TARGET_FILE:warpsmith_support> $<TARGET_LINKER_FILE:fmt::fmt>")

# What the test of the layers needs to include a header as each of these targets would.
foreach(target warpsmith_support warpsmith_ptx_ir warpsmith_tile warpsmith_interp warpsmith_runtime
               warpsmith_kernels warpsmith warpsmith_bench warpsmith_commands)
  file(GENERATE OUTPUT include_paths/${target}.txt
    CONTENT "-I\"$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,\" -I\">\"")
endforeach()

if(WARPSMITH_BUILD_FUZZER)
  add_executable(warpsmith-fuzz fuzz/main.cpp fuzz/properties.cpp)
  warpsmith_configure(warpsmith-fuzz)
  target_include_directories(warpsmith-fuzz PRIVATE .)
  target_link_libraries(warpsmith-fuzz
    PRIVATE warpsmith_headers warpsmith_amdgcn_lift warpsmith_ptx_lift)
  target_link_options(warpsmith-fuzz PRIVATE -fsanitize=fuzzer)
endif()

find_path(WARPSMITH_CUDA_HEADERS cublas_v2.h
  HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(WARPSMITH_CUDA_HEADERS)
  target_include_directories(warpsmith-tests SYSTEM PRIVATE ${WARPSMITH_CUDA_HEADERS})
  target_compile_definitions(warpsmith-tests PRIVATE WARPSMITH_HAS_CUDA_HEADERS)
endif()

find_path(WARPSMITH_ROCM_HEADERS hip/hip_runtime_api.h
  HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
if(WARPSMITH_ROCM_HEADERS)
  target_include_directories(warpsmith-tests SYSTEM PRIVATE ${WARPSMITH_ROCM_HEADERS})
endif()

list(APPEND CMAKE_MODULE_PATH ${catch2_SOURCE_DIR}/extras)
include(Catch)
catch_discover_tests(warpsmith-tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED because")
if(WARPSMITH_BUILD_SANITIZE)
  add_subdirectory(sanitize)
endif()

add_test(NAME "the GPU tests pass against the stand-in driver"
  COMMAND warpsmith-tests "[gpu]~[hardware]~[blackwell],[stand-in]")
set_tests_properties("the GPU tests pass against the stand-in driver" PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${stand_in_dir}
  FAIL_REGULAR_EXPRESSION "SKIPPED because")

add_test(NAME "the GPU tests pass or are skipped on a GPU that is not Hopper"
  COMMAND warpsmith-tests "[gpu]~[hardware]")
set_tests_properties("the GPU tests pass or are skipped on a GPU that is not Hopper" PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${stand_in_dir};STAND_IN_GPU=sm_89")

add_test(NAME "the GPU tests pass or are skipped on a B200" COMMAND warpsmith-tests "[gpu]~[hardware]")
set_tests_properties("the GPU tests pass or are skipped on a B200" PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${stand_in_dir};STAND_IN_GPU=sm_100"
  FAIL_REGULAR_EXPRESSION "has no tcgen05")

add_test(NAME "the HIP device passes against the stand-in runtime" COMMAND warpsmith-tests "[hip]")
set_tests_properties("the HIP device passes against the stand-in runtime" PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${stand_in_dir}
  SKIP_REGULAR_EXPRESSION "SKIPPED because")

find_program(WARPSMITH_PYTHON3 python3 REQUIRED)
foreach(part check files schedule table)
  add_test(NAME "gpu-check: ${part}"
    COMMAND ${WARPSMITH_PYTHON3} -m unittest test_${part}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/gpu_check)
  set_tests_properties("gpu-check: ${part}" PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;WARPSMITH_BUILD_DIR=${PROJECT_BINARY_DIR}")
endforeach()
