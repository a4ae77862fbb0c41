# The kernels see the public headers only, as any user's kernel would.
warpsmith_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
warpsmith_join_batches(gemm/ampere gemm/blackwell gemm/epilogue gemm/hopper gemm/host gemm/tma
  INTO gemm)
warpsmith_join_batches(common INTO portable)
add_library(warpsmith_kernels STATIC ${sources})
warpsmith_configure(warpsmith_kernels)
warpsmith_share_precompiled(warpsmith_kernels)
target_include_directories(warpsmith_kernels PRIVATE .)
target_link_libraries(warpsmith_kernels
  PUBLIC warpsmith_headers warpsmith_runtime warpsmith_tile
  PRIVATE fmt::fmt)
warpsmith_collect(warpsmith_kernels described_kernels.hpp WARPSMITH_EACH_KERNEL
  "KernelDescription describe_" ${PROJECT_SOURCE_DIR}/include/warpsmith/kernels/*.hpp)
