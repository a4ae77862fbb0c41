// The bodies of the calls that allocate and free memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "warpsmith/runtime/cpu_device.hpp"

namespace warpsmith::sanitize {

/// What the driver knows of an allocation, beyond what the device does.
struct Allocated {
  void* context = nullptr;
  std::size_t bytes = 0;  ///< What it takes of the device's memory.
  unsigned flags = 0;
  void* pool = nullptr;
  std::uint64_t id = 0;
};

/// Finds memory that CUDA knows and that has not been freed.
std::optional<MemoryRange> live_memory_at(const void* address);
/// It is empty for a module's variable.
Allocated record_of(const MemoryRange& range);
void free_all_of(void* context);

void allocate_device(void** pointer, std::size_t bytes);
void allocate_pitched(void** pointer, std::size_t* pitch, std::size_t row_bytes, std::size_t rows);
void allocate_managed(void** pointer, std::size_t bytes, unsigned flags);
void allocate_pinned(void** pointer, std::size_t bytes, unsigned flags);
void allocate_plain_pinned(void** pointer, std::size_t bytes);
void register_host_memory(void* pointer, std::size_t bytes, unsigned flags);
void free_device(void* pointer);
void free_pinned(void* pointer);
void unregister_host_memory(void* pointer);

void allocate_in_stream(void** pointer, std::size_t bytes, void* stream);
void allocate_from_pool(void** pointer, std::size_t bytes, void* pool, void* stream);
void free_in_stream(void* pointer, void* stream);
void get_default_pool(void** pool, int device);
void get_pool_attribute(void* pool, int attribute, void* value);
void set_pool_attribute(void* pool, int attribute, void* value);
void trim_pool(void* pool, std::size_t bytes);

void get_total_memory(std::size_t* bytes, int device);
void get_memory_info(std::size_t* free, std::size_t* total);
}  // namespace warpsmith::sanitize
