include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Each comes before those that it needs, as a linker wants them.
set(layers kernels tile inspect formats runtime interp amdgcn_lift amdgcn_builder amdgcn_analysis
  amdgcn_checker amdgcn_ir ptx_builder ptx_lift ptx_checker ptx_ir support)
list(TRANSFORM layers PREPEND warpsmith_)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/warpsmith)

install(TARGETS warpsmith warpsmith_c warpsmith_headers ${layers} EXPORT warpsmith-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT warpsmith-targets NAMESPACE warpsmith:: DESTINATION ${package_dir})
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/generated/include/ TYPE INCLUDE)
if(NOT WARPSMITH_DLPACK_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  install(FILES ${WARPSMITH_DLPACK_DIR}/dlpack/dlpack.h
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/dlpack)
endif()
if(WARPSMITH_BUILD_TOOLS)
  install(TARGETS warpsmith_cli)
  if(WARPSMITH_BUILD_SANITIZE)
    get_property(substitutes GLOBAL PROPERTY WARPSMITH_SUBSTITUTES)
    install(TARGETS ${substitutes}
      LIBRARY DESTINATION ${CMAKE_INSTALL_BINDIR}/../${WARPSMITH_SUBSTITUTES_FOLDER})
  endif()
endif()

write_basic_package_version_file(warpsmith-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/warpsmith-config.cmake ${PROJECT_BINARY_DIR}/warpsmith-config-version.cmake
  DESTINATION ${package_dir})

# Paths start from the file's own folder, so that the installed tree can move.
file(RELATIVE_PATH headers_from_libraries
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN layers " -l" layer_flags)
configure_file(cmake/warpsmith.pc.in warpsmith.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/warpsmith.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
