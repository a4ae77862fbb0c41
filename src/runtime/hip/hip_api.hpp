// The part of the HIP runtime that Warpsmith calls, declared here so that it builds with no ROCm.
// If HIP's headers are installed, a test validates these declarations against them.
#pragma once

#include <cstddef>

namespace warpsmith::hip {

using Result = int;

inline constexpr Result success = 0;
inline constexpr Result error_out_of_memory = 2;
inline constexpr Result error_no_device = 100;

inline constexpr int device_l2_cache_size = 19;
inline constexpr int device_multiprocessor_count = 63;
inline constexpr int device_max_shared_memory = 74;

/// Only `hipDeviceProp_t` gives a GPU's target, and ROCm 6 changed its layout.
struct PropertiesLayout {
  std::size_t size;
  std::size_t architecture;  ///< The offset of `gcnArchName`.
};
inline constexpr PropertiesLayout properties_of_rocm5 = {792, 396};
inline constexpr PropertiesLayout properties_since_rocm6 = {1472, 1160};

// X(exported symbol, parameters). Each returns a Result, and every handle is a pointer.
#define WARPSMITH_HIP_FUNCTIONS(X)                                                            \
  X(hipRuntimeGetVersion, int*)                                                               \
  X(hipGetDeviceCount, int*)                                                                  \
  X(hipDeviceGetName, char*, int, int)                                                        \
  X(hipDeviceGetAttribute, int*, int, int)                                                    \
  X(hipGetDevice, int*)                                                                       \
  X(hipSetDevice, int)                                                                        \
  X(hipGetLastError, void)                                                                    \
  X(hipMalloc, void**, std::size_t)                                                           \
  X(hipFree, void*)                                                                           \
  X(hipMemcpyHtoDAsync, void*, const void*, std::size_t, void*)                               \
  X(hipMemcpyDtoHAsync, void*, const void*, std::size_t, void*)                               \
  X(hipMemcpyDtoDAsync, void*, const void*, std::size_t, void*)                               \
  X(hipMemsetD8Async, void*, unsigned char, std::size_t, void*)                               \
  X(hipModuleLoadData, void**, const void*)                                                   \
  X(hipModuleUnload, void*)                                                                   \
  X(hipModuleGetFunction, void**, void*, const char*)                                         \
  X(hipModuleGetGlobal, void**, std::size_t*, void*, const char*)                             \
  X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, int*, void*, int, std::size_t)        \
  X(hipModuleLaunchKernel, void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, void*, void**, void**)                                                          \
  X(hipStreamCreateWithFlags, void**, unsigned)                                               \
  X(hipStreamDestroy, void*)                                                                  \
  X(hipStreamSynchronize, void*)                                                              \
  X(hipStreamWaitEvent, void*, void*, unsigned)                                               \
  X(hipStreamBeginCapture, void*, int)                                                        \
  X(hipStreamEndCapture, void*, void**)                                                       \
  X(hipStreamIsCapturing, void*, int*)                                                        \
  X(hipThreadExchangeStreamCaptureMode, int*)                                                 \
  X(hipGraphInstantiateWithFlags, void**, void*, unsigned long long)                          \
  X(hipGraphLaunch, void*, void*)                                                             \
  X(hipGraphDestroy, void*)                                                                   \
  X(hipGraphExecDestroy, void*)                                                               \
  X(hipEventCreateWithFlags, void**, unsigned)                                                \
  X(hipEventDestroy, void*)                                                                   \
  X(hipEventRecord, void*, void*)                                                             \
  X(hipEventQuery, void*)                                                                     \
  X(hipEventSynchronize, void*)                                                               \
  X(hipEventElapsedTime, float*, void*, void*)

struct Runtime {
#define WARPSMITH_DECLARE(name, ...) Result (*name)(__VA_ARGS__) = nullptr;  // NOLINT
  WARPSMITH_HIP_FUNCTIONS(WARPSMITH_DECLARE)
#undef WARPSMITH_DECLARE
  const char* (*error_name)(Result) = nullptr;
  Result (*get_properties)(void*, int) = nullptr;
  PropertiesLayout properties = {};
};

}  // namespace warpsmith::hip
