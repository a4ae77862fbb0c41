// The bodies of the calls that describe memory, or give advice about it.
#pragma once

#include <cstddef>

namespace warpsmith::sanitize {

/// CUmemLocation and cudaMemLocation.
struct MemoryLocation {
  int type;
  int id;
};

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
