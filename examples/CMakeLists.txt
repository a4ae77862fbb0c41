foreach(example count_loads saxpy three_bugs)
  string(REPLACE "_" "-" target example-${example})
  add_executable(${target} ${example}.cpp)
  warpsmith_configure(${target})
  target_link_libraries(${target} PRIVATE warpsmith::warpsmith)
endforeach()

add_subdirectory(c_host)
target_compile_options(example-c-host PRIVATE
  -Wall -Wextra -Wpedantic $<$<BOOL:${WARPSMITH_WERROR}>:-Werror>)
# So that it is linked with any sanitizer that the library was built with.
set_target_properties(example-c-host PROPERTIES LINKER_LANGUAGE CXX)
