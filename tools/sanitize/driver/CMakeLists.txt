# The substitute for libcuda.so.1.

# Writes a source file with a failing function for each name in this folder's unsupported.txt, so
# that a program which links one of them can still start.
function(warpsmith_unsupported_calls variable api)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS unsupported.txt)
  file(STRINGS unsupported.txt lines REGEX "^[^#]")
  string(REGEX MATCHALL "[A-Za-z0-9_]+" calls "${lines}")
  list(TRANSFORM calls REPLACE ".+"
    "extern \"C\" Result \\0() { return refuse_call({\"\\0\", Api::${api}})@end@ }\n")
  list(JOIN calls "" calls)
  set(end ";")
  file(CONFIGURE OUTPUT unsupported.cpp @ONLY CONTENT
    "#include \"sanitize/driver/call.hpp\"\nusing namespace warpsmith::sanitize;\n${calls}")
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/unsupported.cpp
    PROPERTIES COMPILE_OPTIONS -O0)
  set(${variable} ${CMAKE_CURRENT_BINARY_DIR}/unsupported.cpp PARENT_SCOPE)
endfunction()

# Names a substitute libNAME.so.MAJOR. It exports only what the version script lists, and binds to
# its own code, because the program may have a copy of Warpsmith too. It is never unloaded.
function(warpsmith_cuda_library target name major version_script)
  warpsmith_substitute(${target})
  warpsmith_optimize_lightly(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${major})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${version_script}\n")
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${script} LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
endfunction()

add_subdirectory(model)

warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX /driver/model/[^/]*$)
warpsmith_join_batches(kernels memory streams INTO ${CMAKE_CURRENT_SOURCE_DIR})
warpsmith_unsupported_calls(unsupported driver)
add_library(warpsmith_sanitize_driver SHARED ${sources} ${unsupported})
# The runtimes call the bodies of its calls directly.
warpsmith_cuda_library(warpsmith_sanitize_driver cuda 1
  "{ global: cu*; extern \"C++\" { warpsmith::sanitize::*; }; local: *; };")
target_link_libraries(warpsmith_sanitize_driver
  PRIVATE warpsmith_sanitize_model warpsmith_sanitize_binary warpsmith_sanitize_report
          warpsmith_runtime fmt::fmt ${CMAKE_DL_LIBS})
