# The build that pip runs. Whoever installs from source waits for it, so it fully optimizes only
# what a launch, the CPU device and the parsers run. The rest compiles much sooner at -Og.

install(TARGETS warpsmith_python LIBRARY DESTINATION warpsmith COMPONENT python)

file(CONFIGURE OUTPUT empty.cpp CONTENT "")

# warpsmith_build_alike(NAME OPTIONS option... HEADERS glob... TARGETS target...)
#
# The targets get the options, and share the precompiled header NAME, which adds those public
# headers to the standard ones. GCC takes some decisions by the options of a precompiled header, so
# each level of optimization needs its own.
function(warpsmith_build_alike name)
  cmake_parse_arguments(PARSE_ARGV 1 alike "" "" "OPTIONS;HEADERS;TARGETS")
  list(TRANSFORM alike_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/include/warpsmith/)
  file(GLOB headers ${alike_HEADERS})
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  warpsmith_configure(${name})
  target_precompile_headers(${name} PRIVATE ${WARPSMITH_STANDARD_HEADERS} ${headers})
  foreach(target IN LISTS alike_TARGETS)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
  foreach(target IN LISTS name alike_TARGETS)
    # Otherwise a program is compiled with -fPIE, and cannot share the header of a library.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE -fPIC ${alike_OPTIONS})
    # Every other build checks the format strings.
    target_compile_definitions(${target} PRIVATE
      $<$<VERSION_LESS:${fmt_VERSION},11>:FMT_CONSTEVAL=>)
    target_link_libraries(${target} PRIVATE warpsmith_headers fmt::fmt)
  endforeach()
endfunction()

# Only the interpreter needs that option, but the others then need no header of their own.
warpsmith_build_alike(warpsmith_fast_header
  OPTIONS -frounding-math
  HEADERS support/*.hpp ptx/views.hpp
  TARGETS warpsmith_support warpsmith_ptx_ir warpsmith_amdgcn_ir warpsmith_interp warpsmith_runtime)

warpsmith_build_alike(warpsmith_tools_header
  OPTIONS -Og
  HEADERS support/*.hpp ptx/views.hpp runtime/bundle.hpp
  TARGETS warpsmith-specgen-ptx warpsmith-specgen-amdgcn warpsmith-specgen-mnemonics
          warpsmith_ptx_checker warpsmith_ptx_builder warpsmith_ptx_lift warpsmith_amdgcn_checker
          warpsmith_amdgcn_analysis warpsmith_amdgcn_builder warpsmith_amdgcn_lift
          warpsmith_formats warpsmith_inspect warpsmith)

# The extension plans a library kernel once for each form of call, so the plans belong here too.
warpsmith_build_alike(warpsmith_builders_header
  OPTIONS -Og
  HEADERS support/*.hpp tile/*.hpp runtime/*.hpp
  TARGETS warpsmith_tile warpsmith_kernels warpsmith_bench warpsmith_bench_reports
          warpsmith_commands)
add_dependencies(warpsmith_builders_header warpsmith_ptx_checker warpsmith_amdgcn_builder)

if(WARPSMITH_BUILD_SANITIZE)
  get_property(substitutes GLOBAL PROPERTY WARPSMITH_SUBSTITUTES)
  install(TARGETS ${substitutes}
    LIBRARY DESTINATION warpsmith/${WARPSMITH_SUBSTITUTES_FOLDER} COMPONENT python)
  foreach(target IN LISTS substitutes)
    warpsmith_embed_fmt(${target})
  endforeach()
  warpsmith_build_alike(warpsmith_sanitize_header
    OPTIONS -Og
    HEADERS support/*.hpp ptx/views.hpp runtime/cpu_device.hpp
    TARGETS warpsmith_sanitize_binary warpsmith_sanitize_report warpsmith_sanitize_command
            warpsmith_sanitize_model warpsmith_sanitize_runtime ${substitutes})
endif()
