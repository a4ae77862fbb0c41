include(CMakeFindDependencyMacro)

# The static library needs the C++ linker, even in a C project.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()
find_dependency(Threads)
find_dependency(fmt)
include(${CMAKE_CURRENT_LIST_DIR}/warpsmith-targets.cmake)
