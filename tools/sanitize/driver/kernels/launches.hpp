// The bodies of the calls that launch kernels, or ask what a launch could do.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sanitize/driver/model/function.hpp"
#include "sanitize/driver/streams/streams.hpp"

namespace warpsmith::sanitize {

/// Copies the arguments. The launch's stream is ignored.
Work launch_work(const DriverLaunch& launch, const void* function, void** arguments, void** extra);

void launch_kernel(const DriverLaunch* launch, const void* function, void** arguments,
                   void** extra);
void launch_cooperative(DriverLaunch launch, const void* function, void** arguments);

void get_function_attribute(int* value, int attribute, const void* function);
void set_function_attribute(const void* function, int attribute, int value);
void set_function_cache_preference(const void* function, int preference);
void get_function_name(const char** name, const void* function);
void get_parameter_info(const void* function, std::size_t index, std::size_t* offset,
                        std::size_t* bytes);

void get_resident_blocks(int* blocks, const void* function, int threads, std::size_t shared_bytes);
void get_resident_blocks_with_flags(int* blocks, const void* function, int threads,
                                    std::size_t shared_bytes, unsigned flags);
void get_best_block_size(int* grid, int* threads, const void* function,
                         std::size_t (*shared_bytes_for)(int), std::size_t shared_bytes,
                         int most_threads);
void get_available_shared_bytes(std::size_t* bytes, const void* function, int blocks, int threads);
void get_resident_clusters(int* clusters, const void* function, const DriverLaunch* launch);
void get_largest_cluster(int* blocks, const void* function, const DriverLaunch* launch);

void encode_tensor_map(void* map, int type, std::uint32_t rank, void* base,
                       const std::uint64_t* dims, const std::uint64_t* strides,
                       const std::uint32_t* box, const std::uint32_t* element_strides,
                       int interleave, int swizzle, int promotion, int fill);

}  // namespace warpsmith::sanitize
