#include "sanitize/driver/model/attributes.hpp"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <utility>

#include "sanitize/driver/model/errors.hpp"

namespace warpsmith::sanitize {

int device_attribute(int number, Target target, int multiprocessors) {
  constexpr int last_attribute = 147;
  constexpr int most = std::numeric_limits<int>::max();
  const TargetLimits& limits = target.limits();
  const int has_l2_policies = target.sm() >= 80 ? 1 : 0;
  // The comments are the names that follow CU_DEVICE_ATTRIBUTE_.
  const std::initializer_list<std::pair<int, std::int64_t>> values = {
      {1, 1024},                                     // MAX_THREADS_PER_BLOCK
      {2, 1024},                                     // MAX_BLOCK_DIM_X
      {3, 1024},                                     // MAX_BLOCK_DIM_Y
      {4, 64},                                       // MAX_BLOCK_DIM_Z
      {5, most},                                     // MAX_GRID_DIM_X
      {6, 65535},                                    // MAX_GRID_DIM_Y
      {7, 65535},                                    // MAX_GRID_DIM_Z
      {8, default_shared_bytes},                     // MAX_SHARED_MEMORY_PER_BLOCK
      {9, 65536},                                    // TOTAL_CONSTANT_MEMORY
      {10, target.lanes()},                          // WARP_SIZE
      {11, most},                                    // MAX_PITCH
      {12, limits.registers},                        // MAX_REGISTERS_PER_BLOCK
      {13, 1'000'000},                               // CLOCK_RATE
      {14, pitch_alignment},                         // TEXTURE_ALIGNMENT
      {15, 1},                                       // GPU_OVERLAP
      {16, multiprocessors},                         // MULTIPROCESSOR_COUNT
      {19, 1},                                       // CAN_MAP_HOST_MEMORY
      {31, 1},                                       // CONCURRENT_KERNELS
      {36, 1'000'000},                               // MEMORY_CLOCK_RATE
      {37, 512},                                     // GLOBAL_MEMORY_BUS_WIDTH
      {38, limits.l2_bytes},                         // L2_CACHE_SIZE
      {39, limits.resident_threads},                 // MAX_THREADS_PER_MULTIPROCESSOR
      {40, 2},                                       // ASYNC_ENGINE_COUNT
      {41, 1},                                       // UNIFIED_ADDRESSING
      {51, 32},                                      // TEXTURE_PITCH_ALIGNMENT
      {75, target.sm() / 10},                        // COMPUTE_CAPABILITY_MAJOR
      {76, target.sm() % 10},                        // COMPUTE_CAPABILITY_MINOR
      {78, 1},                                       // STREAM_PRIORITIES_SUPPORTED
      {79, 1},                                       // GLOBAL_L1_CACHE_SUPPORTED
      {80, 1},                                       // LOCAL_L1_CACHE_SUPPORTED
      {81, limits.shared_bytes},                     // MAX_SHARED_MEMORY_PER_MULTIPROCESSOR
      {82, limits.registers},                        // MAX_REGISTERS_PER_MULTIPROCESSOR
      {83, 1},                                       // MANAGED_MEMORY
      {87, 2},                                       // SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO
      {89, 1},                                       // CONCURRENT_MANAGED_ACCESS
      {90, 1},                                       // COMPUTE_PREEMPTION_SUPPORTED
      {91, 1},                                       // CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM
      {95, 1},                                       // COOPERATIVE_LAUNCH
      {97, limits.block_shared_bytes},               // MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
      {99, 1},                                       // HOST_REGISTER_SUPPORTED
      {106, limits.resident_blocks},                 // MAX_BLOCKS_PER_MULTIPROCESSOR
      {108, has_l2_policies * limits.l2_bytes / 2},  // MAX_PERSISTING_L2_CACHE_SIZE
      {109, has_l2_policies << 27},                  // MAX_ACCESS_POLICY_WINDOW_SIZE
      {111, limits.reserved_shared_bytes},           // RESERVED_SHARED_MEMORY_PER_BLOCK
      {115, 1},                                      // MEMORY_POOLS_SUPPORTED
      {120, limits.cluster_blocks > 1},              // CLUSTER_LAUNCH
      {126, 1},                                      // MEM_SYNC_DOMAIN_COUNT
      {127, target.sm() >= 90},                      // TENSOR_MAP_ACCESS_SUPPORTED
      {131, -1},                                     // NUMA_ID
      {134, -1},                                     // HOST_NUMA_ID
  };
  refuse_unless(number >= 1 && number <= last_attribute);
  const auto found = std::ranges::find(values, number, &std::pair<int, std::int64_t>::first);
  return found == values.end() ? 0 : static_cast<int>(found->second);
}

}  // namespace warpsmith::sanitize
