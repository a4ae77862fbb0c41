#include "sanitize/driver/memory/pointers.hpp"

#include <cstdint>
#include <variant>

#include <fmt/core.h>

#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/memory/memory.hpp"
#include "sanitize/driver/streams/streams.hpp"

namespace warpsmith::sanitize {
namespace {

MemoryRange host_range_at(void* pointer) {
  use_context();
  const std::optional<MemoryRange> range = live_memory_at(pointer);
  refuse_unless(range && range->kind != MemoryKind::device);
  return *range;
}

void require_managed(const void* pointer, std::size_t bytes) {
  use_context();
  const std::optional<MemoryRange> range = live_memory_at(pointer);
  refuse_unless(range && range->kind == MemoryKind::managed);
  const auto offset = static_cast<std::size_t>(static_cast<const char*>(pointer) -
                                               static_cast<const char*>(range->start));
  refuse_unless(bytes <= range->size - offset);
}

void require_location(MemoryLocation location) {
  constexpr int on_device = 1;
  constexpr int last_type = 4;
  refuse_unless(location.type >= on_device && location.type <= last_type);
  require_device(location.type == on_device ? location.id : 0);
}

MemoryLocation location_of(int device) {
  constexpr int host_device = -1;
  return device == host_device ? MemoryLocation{2, 0} : MemoryLocation{1, device};
}

// The cases are the values of CUpointer_attribute. For unknown memory, each has a neutral value.
std::variant<int, std::uint64_t, void*> pointer_attribute(int attribute, void* pointer) {
  const std::optional<MemoryRange> range = live_memory_at(pointer);
  const Allocated record = range ? record_of(*range) : Allocated{};
  const bool is_managed = range && range->kind == MemoryKind::managed;
  const bool is_on_device = range && range->kind == MemoryKind::device;
  switch (attribute) {
    case 1:  // CONTEXT
      return record.context;
    case 2:  // MEMORY_TYPE
      return is_on_device || is_managed ? 2 : int{range.has_value()};
    case 3:  // DEVICE_POINTER
      return range ? pointer : nullptr;
    case 4:  // HOST_POINTER
      return range && !is_on_device ? pointer : nullptr;
    case 7:  // BUFFER_ID
      return record.id;
    case 8:  // IS_MANAGED
      return int{is_managed};
    case 9:  // DEVICE_ORDINAL
      return range ? 0 : -2;
    case 11:  // RANGE_START_ADDR
      return range ? range->start : nullptr;
    case 12:  // RANGE_SIZE
      return range ? range->size : 0;
    case 17:  // MEMPOOL_HANDLE
      return record.pool;
    default:
      fail_unsupported(fmt::format("pointer attribute {}", attribute));
  }
}

}  // namespace

void get_mapped_pointer(void** device_pointer, void* host_pointer, unsigned flags) {
  host_range_at(host_pointer);
  refuse_unless(flags == 0);
  store(device_pointer, host_pointer);
}

void get_host_flags(unsigned* flags, void* pointer) {
  store(flags, record_of(host_range_at(pointer)).flags);
}

void get_address_range(void** start, std::size_t* bytes, void* pointer) {
  use_context();
  const std::optional<MemoryRange> range = live_memory_at(pointer);
  refuse_unless(range.has_value(), error::not_found);
  store_if_wanted(start, range->start);
  store_if_wanted(bytes, range->size);
}

void get_pointer_attribute(void* value, int attribute, void* pointer) {
  refuse_unless(live_memory_at(pointer).has_value());
  get_pointer_attributes(1, &attribute, &value, pointer);
}

void get_pointer_attributes(unsigned count, const int* attributes, void** values, void* pointer) {
  refuse_unless(attributes != nullptr && values != nullptr);
  for (unsigned i = 0; i < count; ++i) {
    std::visit([&](auto value) { store_as(values[i], value); },
               pointer_attribute(attributes[i], pointer));
  }
}

void prefetch(const void* pointer, std::size_t bytes, int device, void* stream) {
  prefetch_to(pointer, bytes, location_of(device), 0, stream);
}

void prefetch_to(const void* pointer, std::size_t bytes, MemoryLocation location, unsigned flags,
                 void* stream) {
  stream_at(stream);
  require_managed(pointer, bytes);
  require_location(location);
  refuse_unless(flags == 0);
}

void advise(const void* pointer, std::size_t bytes, int advice, int device) {
  advise_for(pointer, bytes, advice, location_of(device));
}

void advise_for(const void* pointer, std::size_t bytes, int advice, MemoryLocation location) {
  require_managed(pointer, bytes);
  refuse_unless(advice >= 1 && advice <= 6);
  // The others are about reading, or unset the preferred location, and ignore this argument.
  if (advice == 3 || advice >= 5) {
    require_location(location);
  }
}

void attach_to_stream(void* stream, void* pointer, std::size_t bytes, unsigned flags) {
  stream_at(stream);
  require_managed(pointer, bytes);
  refuse_unless(flags == 1 || flags == 2 || flags == 4);
}

}  // namespace warpsmith::sanitize
