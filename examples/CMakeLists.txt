add_custom_target(warpsmith_examples)
foreach(example 1_hello 2_numbers 3_structs 4_vector_add 5_layouts 6_three_bugs 7_gemm 8_lifted
                9_count_loads 10_fast_gemm 11_norm_gemm 12_blackwell_gemm saxpy)
  string(REPLACE "_" "-" target example-${example})
  add_executable(${target} ${example}.cpp)
  warpsmith_configure(${target})
  target_link_libraries(${target} PRIVATE warpsmith::warpsmith)
  target_compile_options(${target} PRIVATE -O0)
  add_dependencies(warpsmith_examples ${target})
endforeach()

add_subdirectory(rotary)
warpsmith_configure(example-rotary)
target_compile_options(example-rotary PRIVATE -O0)
add_dependencies(warpsmith_examples example-rotary)

add_subdirectory(c_host)
target_compile_options(example-c-host PRIVATE
  -Wall -Wextra -Wpedantic $<$<BOOL:${WARPSMITH_WERROR}>:-Werror>)
# So that it is linked with any sanitizer that the library was built with.
set_target_properties(example-c-host PROPERTIES LINKER_LANGUAGE CXX)
