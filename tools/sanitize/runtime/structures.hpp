// The structures that only the runtime's calls take. A test validates them against CUDA's headers.
#pragma once

#include <array>
#include <cstddef>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/model/function.hpp"

namespace warpsmith::sanitize::runtime {

inline constexpr Api this_api = Api::runtime;

/// cudaPitchedPtr.
struct PitchedPointer {
  void* base;
  std::size_t pitch;
  std::size_t row_bytes;
  std::size_t rows;
};

/// cudaMemcpy3DParms.
struct Copy3d {
  struct Side {
    const void* array;
    std::size_t x_bytes;
    std::size_t y;
    std::size_t z;
    PitchedPointer memory;
  };

  Side from;
  Side to;
  TransferSize size;
  int direction;
};

/// cudaPointerAttributes, without the reserved fields that CUDA 13 adds.
struct PointerAttributes {
  int type;
  int device;
  void* device_pointer;
  void* host_pointer;
};

/// cudaFuncAttributes, without its reserved fields.
struct FunctionAttributes {
  std::size_t static_shared_bytes;
  std::size_t constant_bytes;
  std::size_t local_bytes;
  int max_threads;
  std::array<int, function_attribute::count - function_attribute::registers> from_registers_on;
};

/// cudaLaunchConfig_t.
struct RuntimeLaunch {
  Dim3 grid;
  Dim3 block;
  std::size_t shared_bytes;
  void* stream;
  const LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

/// cudaKernelNodeParams.
struct KernelNode {
  const void* function;
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

/// cudaChannelFormatDesc.
struct ChannelFormat {
  std::array<int, 4> bits;
  int kind;
};

}  // namespace warpsmith::sanitize::runtime
