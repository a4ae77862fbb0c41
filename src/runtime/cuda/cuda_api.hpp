// The part of the CUDA Driver API that Warpsmith calls, declared here so that it builds with no
// toolkit. If cuda.h is installed, a test validates these declarations against it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpsmith::cuda {

using Result = int;
using Pointer = unsigned long long;

inline constexpr Result success = 0;
inline constexpr Result error_out_of_memory = 2;
inline constexpr Result error_unsupported_ptx_version = 222;

inline constexpr int device_multiprocessor_count = 16;
inline constexpr int device_l2_cache_size = 38;
inline constexpr int device_compute_capability_major = 75;
inline constexpr int device_compute_capability_minor = 76;
inline constexpr int device_max_shared_memory_optin = 97;

inline constexpr int function_static_shared_bytes = 1;
inline constexpr int function_local_bytes = 3;
inline constexpr int function_max_dynamic_shared_bytes = 8;

inline constexpr unsigned host_memory_mapped = 2;

inline constexpr int jit_info_log = 3;
inline constexpr int jit_info_log_size = 4;
inline constexpr int jit_error_log = 5;
inline constexpr int jit_error_log_size = 6;
inline constexpr int jit_verbose = 12;
inline constexpr int jit_line_info = 13;

inline constexpr int tensor_map_tf32 = 11;
inline constexpr int tensor_map_b4x16 = 13;
inline constexpr int tensor_map_atom_32 = 4;
inline constexpr int tensor_map_atom_64 = 6;
inline constexpr int launch_cooperative = 2;
inline constexpr int launch_cluster_dimension = 4;
inline constexpr int launch_programmatic_serialization = 6;

struct LaunchAttribute {
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

struct LaunchConfig {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  void* stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

// X(exported symbol, parameters). Each returns a Result, and every handle is a pointer.
#define WARPSMITH_CUDA_FUNCTIONS(X)                                                 \
  X(cuInit, unsigned)                                                               \
  X(cuDriverGetVersion, int*)                                                       \
  X(cuGetErrorName, Result, const char**)                                           \
  X(cuGetErrorString, Result, const char**)                                         \
  X(cuDeviceGetCount, int*)                                                         \
  X(cuDeviceGet, int*, int)                                                         \
  X(cuDeviceGetName, char*, int, int)                                               \
  X(cuDeviceGetAttribute, int*, int, int)                                           \
  X(cuDevicePrimaryCtxRetain, void**, int)                                          \
  X(cuDevicePrimaryCtxRelease_v2, int)                                              \
  X(cuDevicePrimaryCtxGetState, int, unsigned*, int*)                               \
  X(cuCtxGetDevice, int*)                                                           \
  X(cuCtxGetCurrent, void**)                                                        \
  X(cuCtxPushCurrent_v2, void*)                                                     \
  X(cuCtxPopCurrent_v2, void**)                                                     \
  X(cuMemAlloc_v2, Pointer*, std::size_t)                                           \
  X(cuMemFree_v2, Pointer)                                                          \
  X(cuMemHostAlloc, void**, std::size_t, unsigned)                                  \
  X(cuMemFreeHost, void*)                                                           \
  X(cuMemcpyHtoDAsync_v2, Pointer, const void*, std::size_t, void*)                 \
  X(cuMemcpyDtoHAsync_v2, void*, Pointer, std::size_t, void*)                       \
  X(cuMemcpyDtoDAsync_v2, Pointer, Pointer, std::size_t, void*)                     \
  X(cuMemsetD8Async, Pointer, unsigned char, std::size_t, void*)                    \
  X(cuModuleLoadDataEx, void**, const void*, unsigned, int*, void**)                \
  X(cuModuleUnload, void*)                                                          \
  X(cuModuleGetFunction, void**, void*, const char*)                                \
  X(cuModuleGetGlobal_v2, Pointer*, std::size_t*, void*, const char*)               \
  X(cuFuncGetAttribute, int*, int, void*)                                           \
  X(cuFuncSetAttribute, void*, int, int)                                            \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, int*, void*, int, std::size_t)     \
  X(cuOccupancyMaxActiveClusters, int*, void*, const LaunchConfig*)                 \
  X(cuLaunchKernelEx, const LaunchConfig*, void*, void**, void**)                   \
  X(cuStreamCreate, void**, unsigned)                                               \
  X(cuStreamDestroy_v2, void*)                                                      \
  X(cuStreamSynchronize, void*)                                                     \
  X(cuStreamWaitEvent, void*, void*, unsigned)                                      \
  X(cuStreamBeginCapture_v2, void*, int)                                            \
  X(cuStreamEndCapture, void*, void**)                                              \
  X(cuStreamIsCapturing, void*, int*)                                               \
  X(cuThreadExchangeStreamCaptureMode, int*)                                        \
  X(cuGraphInstantiateWithFlags, void**, void*, unsigned long long)                 \
  X(cuGraphLaunch, void*, void*)                                                    \
  X(cuGraphDestroy, void*)                                                          \
  X(cuGraphExecDestroy, void*)                                                      \
  X(cuEventCreate, void**, unsigned)                                                \
  X(cuEventDestroy_v2, void*)                                                       \
  X(cuEventRecord, void*, void*)                                                    \
  X(cuEventQuery, void*)                                                            \
  X(cuEventSynchronize, void*)                                                      \
  X(cuEventElapsedTime, float*, void*, void*)                                       \
  X(cuTensorMapEncodeTiled, void*, int, std::uint32_t, void*, const std::uint64_t*, \
    const std::uint64_t*, const std::uint32_t*, const std::uint32_t*, int, int, int, int)

struct Driver {
#define WARPSMITH_DECLARE(name, ...) Result (*name)(__VA_ARGS__) = nullptr;  // NOLINT
  WARPSMITH_CUDA_FUNCTIONS(WARPSMITH_DECLARE)
#undef WARPSMITH_DECLARE
};

}  // namespace warpsmith::cuda
