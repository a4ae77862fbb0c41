# `warpsmith sanitize`. docs/architecture.md describes the folders.

set(WARPSMITH_SUBSTITUTES_DIR ${PROJECT_BINARY_DIR}/${WARPSMITH_SUBSTITUTES_FOLDER} CACHE INTERNAL "")
add_custom_target(warpsmith_substitutes)

# warpsmith_sanitize_part(TARGET): a static library of the current folder's sources.
function(warpsmith_sanitize_part target)
  warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
  add_library(${target} STATIC ${sources})
  warpsmith_configure(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${target} PUBLIC warpsmith_headers PRIVATE fmt::fmt)
endfunction()

# Puts a shared library in the substitutes' folder, in the build tree and wherever that is installed.
function(warpsmith_substitute target)
  warpsmith_configure(${target})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${WARPSMITH_SUBSTITUTES_DIR})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  add_dependencies(warpsmith_substitutes ${target})
  set_property(GLOBAL APPEND PROPERTY WARPSMITH_SUBSTITUTES ${target})
endfunction()

add_subdirectory(binary)
add_subdirectory(report)
add_subdirectory(command)
add_subdirectory(driver)
add_subdirectory(runtime)
