// The structures that only the driver's calls take. A test validates them against cuda.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "warpsmith/runtime/cpu_device.hpp"

namespace warpsmith::sanitize::driver {

/// The values of CUmemorytype.
enum MemoryType : std::uint8_t { host_memory = 1, device_memory, array_memory, unified_memory };

/// CUDA_MEMCPY2D.
struct Copy2d {
  struct Side {
    std::size_t x_bytes;
    std::size_t y;
    int memory_type;
    const void* host;
    const void* device;
    const void* array;
    std::size_t pitch;
  };

  Side from;
  Side to;
  std::size_t row_bytes;
  std::size_t rows;
};

/// CUDA_MEMCPY3D.
struct Copy3d {
  struct Side {
    std::size_t x_bytes;
    std::size_t y;
    std::size_t z;
    std::size_t level_of_detail;
    int memory_type;
    const void* host;
    const void* device;
    const void* array;
    const void* reserved;
    std::size_t pitch;
    std::size_t rows;
  };

  Side from;
  Side to;
  TransferSize size;
};

/// CUctxCreateParams.
struct ContextOptions {
  const void* affinities;
  int affinity_count;
  const void* graphics;
};

}  // namespace warpsmith::sanitize::driver
