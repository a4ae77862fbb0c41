# The kernels see the public headers only, as any user's kernel would.
add_library(warpsmith STATIC
  common.cpp
  deferred_store.cpp
  gemm.cpp
  gemm_sm90.cpp
  rms_norm.cpp
  rms_norm_kernel.cpp
  tile_schedule.cpp)
warpsmith_configure(warpsmith)
target_link_libraries(warpsmith
  PUBLIC warpsmith_ptx_builder warpsmith_ptx_lift warpsmith_runtime
  PRIVATE fmt::fmt)
add_library(warpsmith::warpsmith ALIAS warpsmith)
