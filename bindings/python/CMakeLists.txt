# The extension `warpsmith._core`. It takes DLPack's header from tvm-ffi, and does not link to it.
find_package(nanobind CONFIG REQUIRED PATHS ${WARPSMITH_PYTHON_nanobind}/cmake NO_DEFAULT_PATH)

warpsmith_sources(sources src)
nanobind_add_module(warpsmith_python NB_SUPPRESS_WARNINGS NOMINSIZE STABLE_ABI ${sources})
warpsmith_configure(warpsmith_python)
target_compile_definitions(warpsmith_python PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}"
  WARPSMITH_SUBSTITUTES_FOLDER="${WARPSMITH_SUBSTITUTES_FOLDER}")
target_include_directories(warpsmith_python PRIVATE
  ${PROJECT_SOURCE_DIR}/bindings ${PROJECT_SOURCE_DIR}/tools)
target_include_directories(warpsmith_python SYSTEM BEFORE PRIVATE
  ${WARPSMITH_PYTHON_tvm_ffi}/include)
target_link_libraries(warpsmith_python PRIVATE warpsmith::warpsmith warpsmith_commands fmt::fmt)
# Otherwise nanobind checks that it holds the GIL at every change of a reference count.
get_target_property(nanobind_library warpsmith_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
target_compile_definitions(${nanobind_library} PUBLIC $<$<CONFIG:Release>:NDEBUG>)
# A call makes dozens of calls into Python.
target_compile_options(warpsmith_python PRIVATE -fno-plt)
# Another copy of the library, or of fmt, in the same process must not bind to this one.
target_link_options(warpsmith_python PRIVATE LINKER:--exclude-libs,ALL)

# A wheel must load where fmt is not installed, but distributions ship no static library. So each of
# its files has that library's functions itself, and the linker then leaves the shared one out.
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL "SHARED_LIBRARY")
  add_library(warpsmith_fmt OBJECT fmt_library.cpp)
  warpsmith_configure(warpsmith_fmt)
  set_target_properties(warpsmith_fmt PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_include_directories(warpsmith_fmt SYSTEM PRIVATE
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
function(warpsmith_embed_fmt target)
  if(TARGET warpsmith_fmt)
    target_link_libraries(${target} PRIVATE warpsmith_fmt)
    target_link_options(${target} PRIVATE LINKER:--as-needed)
  endif()
endfunction()
warpsmith_embed_fmt(warpsmith_python)

# With links to the Python sources beside it, the build folder is an importable package.
set(package ${CMAKE_CURRENT_BINARY_DIR}/warpsmith)
set_target_properties(warpsmith_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/warpsmith warpsmith/*.py)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/warpsmith/${source} ${package}/${source} SYMBOLIC)
endforeach()
if(WARPSMITH_BUILD_SANITIZE)
  add_dependencies(warpsmith_python warpsmith_substitutes)
  warpsmith_link(${WARPSMITH_SUBSTITUTES_DIR} ${package}/${WARPSMITH_SUBSTITUTES_FOLDER})
endif()
