# warpsmith::warpsmith is the whole library, static. warpsmith::c is the C interface alone, shared.
warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(warpsmith STATIC ${sources})
target_link_libraries(warpsmith
  PUBLIC warpsmith_kernels warpsmith_inspect warpsmith_formats warpsmith_amdgcn_lift
         warpsmith_ptx_lift)
set_target_properties(warpsmith PROPERTIES OUTPUT_NAME warpsmith_capi)

add_library(warpsmith_c SHARED $<TARGET_OBJECTS:warpsmith>)
target_link_libraries(warpsmith_c PRIVATE warpsmith_kernels warpsmith_formats)
target_link_options(warpsmith_c PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(warpsmith_c PROPERTIES
  OUTPUT_NAME warpsmith EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

foreach(target warpsmith warpsmith_c)
  warpsmith_configure(${target})
  target_compile_definitions(${target} PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}")
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${WARPSMITH_DLPACK_DIR}>)
  target_link_libraries(${target} PRIVATE fmt::fmt)
endforeach()
# A C project has no C++ compiler to ask for C++20.
set_target_properties(warpsmith_c PROPERTIES INTERFACE_COMPILE_FEATURES "")

add_library(warpsmith::warpsmith ALIAS warpsmith)
add_library(warpsmith::c ALIAS warpsmith_c)
