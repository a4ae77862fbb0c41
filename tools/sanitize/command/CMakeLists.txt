warpsmith_sanitize_part(warpsmith_sanitize_command)
target_link_libraries(warpsmith_sanitize_command
  PUBLIC warpsmith_sanitize_report PRIVATE warpsmith_sanitize_binary)

# Substitutes that are built with ASan need its library, which the user's program does not link.
set(sanitizer_library "")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  set(name libasan.so)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    set(name libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  endif()
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
    OUTPUT_VARIABLE sanitizer_library OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
target_compile_definitions(warpsmith_sanitize_command
  PRIVATE WARPSMITH_SANITIZER_LIBRARY="${sanitizer_library}")
