// The bodies of the calls that allocate, free and describe memory.
#pragma once

#include <cstddef>
#include <optional>

#include "warpsmith/runtime/cpu_device.hpp"

namespace warpsmith::sanitize {

/// CUmemLocation and cudaMemLocation.
struct MemoryLocation {
  int type;
  int id;
};

/// Finds memory that CUDA knows and that has not been freed.
std::optional<MemoryRange> live_memory_at(const void* address);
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
void get_mapped_pointer(void** device_pointer, void* host_pointer, unsigned flags);
void get_host_flags(unsigned* flags, void* pointer);
void get_address_range(void** start, std::size_t* bytes, void* pointer);
void get_pointer_attribute(void* value, int attribute, void* pointer);
void get_pointer_attributes(unsigned count, const int* attributes, void** values, void* pointer);

// Managed memory is always at hand on both sides, so these only check their arguments.
void prefetch(const void* pointer, std::size_t bytes, int device, void* stream);
void prefetch_to(const void* pointer, std::size_t bytes, MemoryLocation location, unsigned flags,
                 void* stream);
void advise(const void* pointer, std::size_t bytes, int advice, int device);
void advise_for(const void* pointer, std::size_t bytes, int advice, MemoryLocation location);
void attach_to_stream(void* stream, void* pointer, std::size_t bytes, unsigned flags);

}  // namespace warpsmith::sanitize
