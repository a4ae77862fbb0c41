# The extension `warpsmith._core`. It takes headers from DLPack and XLA, and links to neither.
find_package(nanobind CONFIG REQUIRED PATHS ${WARPSMITH_PYTHON_nanobind}/cmake NO_DEFAULT_PATH)

warpsmith_sources(sources src)
nanobind_add_module(warpsmith_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
warpsmith_configure(warpsmith_python)
target_compile_definitions(warpsmith_python PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}")
target_include_directories(warpsmith_python PRIVATE ${PROJECT_SOURCE_DIR}/bindings)
target_include_directories(warpsmith_python SYSTEM BEFORE PRIVATE
  ${WARPSMITH_PYTHON_tvm_ffi}/include ${WARPSMITH_PYTHON_jaxlib}/include)
target_link_libraries(warpsmith_python PRIVATE warpsmith::warpsmith fmt::fmt)
# A pedantic GCC refuses XLA's C header, in which a field has the name of its type.
set_source_files_properties(src/xla.cpp PROPERTIES COMPILE_OPTIONS -Wno-pedantic)
# Another copy of the library, or of fmt, in the same process must not bind to this one.
target_link_options(warpsmith_python PRIVATE LINKER:--exclude-libs,ALL)

# With links to the Python sources beside it, the build folder is an importable package.
set(package ${CMAKE_CURRENT_BINARY_DIR}/warpsmith)
set_target_properties(warpsmith_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/warpsmith warpsmith/*.py)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/warpsmith/${source} ${package}/${source} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS warpsmith_python LIBRARY DESTINATION warpsmith)
endif()
