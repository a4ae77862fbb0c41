#include "sanitize/driver/memory/memory.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

#include <fmt/core.h>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/model/attributes.hpp"
#include "sanitize/driver/session.hpp"
#include "sanitize/driver/streams/capture.hpp"
#include "sanitize/driver/streams/streams.hpp"
#include "warpsmith/support/host_memory.hpp"

namespace warpsmith::sanitize {
namespace {

struct Allocations {
  std::map<void*, Allocated> by_start;
  std::size_t used_bytes = 0;
  std::uint64_t last_id = 0;
  void* pool = new_handle();
  std::size_t pooled_bytes = 0;
  std::size_t most_pooled_bytes = 0;
  std::array<int, 3> reuse_policies = {1, 1, 1};
  std::uint64_t release_threshold = 0;
};

// The values of CUmemPool_attribute. Those before these are the policies of reuse.
enum PoolAttribute : std::uint8_t {
  pool_threshold = 4,
  pool_reserved,
  pool_most_reserved,
  pool_used,
  pool_most_used,
};

Allocations& allocations() {
  return immortal<Allocations>();
}

std::size_t total_bytes() {
  static const std::size_t total = host_memory_bytes();
  return total;
}

void remember(void* start, Allocated allocated) {
  Allocations& all = allocations();
  allocated.id = ++all.last_id;
  all.by_start[start] = allocated;
  all.used_bytes += allocated.bytes;
  all.pooled_bytes += allocated.pool != nullptr ? allocated.bytes : 0;
  all.most_pooled_bytes = std::max(all.most_pooled_bytes, all.pooled_bytes);
}

void forget(void* start) {
  Allocations& all = allocations();
  if (const auto entry = all.by_start.extract(start)) {
    all.used_bytes -= entry.mapped().bytes;
    all.pooled_bytes -= entry.mapped().pool != nullptr ? entry.mapped().bytes : 0;
  }
}

// Only the runtime accepts a size of 0, for which it gives null.
void allocate(void** pointer, const Allocated& wanted, const std::function<void*()>& from_device) {
  store(pointer, nullptr);
  refuse_unless(wanted.bytes > 0 || current_call().api == Api::runtime);
  refuse_unless(wanted.bytes <= total_bytes() - allocations().used_bytes, error::out_of_memory);
  if (wanted.bytes == 0) {
    return;
  }
  try {
    *pointer = from_device();
  } catch (const Unavailable&) {
    throw Refusal(error::out_of_memory);
  }
  remember(*pointer, wanted);
}

void allocate(void** pointer, std::size_t bytes, MemoryKind kind, unsigned flags = 0) {
  void* context = use_context();
  require_safe_from_capture();
  allocate(pointer, {context, bytes, flags}, [&] { return session().cpu.allocate(bytes, kind); });
}

// The device itself reports an address that is stale, or is not the start of an allocation.
void require_freed_as(void* pointer, MemoryKind kind) {
  constexpr std::array names = {"device", "managed", "pinned", "registered"};
  constexpr std::array cures = {"cudaFree", "cudaFree", "cudaFreeHost", "cudaHostUnregister"};
  const std::optional<MemoryRange> range = live_memory_at(pointer);
  const auto found = static_cast<std::size_t>(range ? range->kind : kind);
  if (std::string_view(cures.at(found)) != cures.at(static_cast<std::size_t>(kind))) {
    fail_misuse(error::invalid_value, fmt::format("this is {} memory, which is released with {}",
                                                  names.at(found), cures.at(found)));
  }
}

void free_as(void* pointer, MemoryKind kind) {
  use_device();
  if (pointer == nullptr) {
    return;
  }
  require_safe_from_capture();
  wait_for_host_functions();
  require_freed_as(pointer, kind);
  conclude(session().cpu.release(pointer));
  forget(pointer);
}

const Stream& stream_for_pool(const CudaStream& stream) {
  if (stream.capture != nullptr) {
    fail_unsupported("allocating or freeing memory in a graph");
  }
  return stream.stream;
}

void require_pool(void* pool) {
  use_context();
  refuse_unless(pool == allocations().pool);
}

}  // namespace

std::optional<MemoryRange> live_memory_at(const void* address) {
  const std::optional<MemoryRange> range = session().cpu.memory_at(address);
  return range && !range->is_freed ? range : std::nullopt;
}

Allocated record_of(const MemoryRange& range) {
  const auto found = allocations().by_start.find(range.start);
  return found != allocations().by_start.end() ? found->second : Allocated{};
}

void free_all_of(void* context) {
  for (const auto& [start, allocated] : std::map(allocations().by_start)) {
    if (allocated.context == context) {
      conclude(session().cpu.release(start));
      forget(start);
    }
  }
}

void allocate_device(void** pointer, std::size_t bytes) {
  allocate(pointer, bytes, MemoryKind::device);
}

void allocate_pitched(void** pointer, std::size_t* pitch, std::size_t row_bytes, std::size_t rows) {
  refuse_unless(row_bytes <= total_bytes(), error::out_of_memory);
  store(pitch, (row_bytes + pitch_alignment - 1) / pitch_alignment * pitch_alignment);
  std::size_t bytes = 0;
  refuse_unless(!__builtin_mul_overflow(*pitch, rows, &bytes), error::out_of_memory);
  allocate_device(pointer, bytes);
}

void allocate_managed(void** pointer, std::size_t bytes, unsigned flags) {
  refuse_unless(flags == 1 || flags == 2);
  allocate(pointer, bytes, MemoryKind::managed);
}

// With unified addressing, all pinned memory is mapped and portable, whatever the flags.
void allocate_pinned(void** pointer, std::size_t bytes, unsigned flags) {
  constexpr unsigned is_mapped = 2;
  refuse_unless(flags <= 7);
  allocate(pointer, bytes, MemoryKind::pinned, flags | is_mapped);
}

void allocate_plain_pinned(void** pointer, std::size_t bytes) {
  allocate_pinned(pointer, bytes, 0);
}

void register_host_memory(void* pointer, std::size_t bytes, unsigned flags) {
  void* context = use_context();
  require_safe_from_capture();
  refuse_unless(pointer != nullptr && bytes > 0 && flags <= 15);
  if (flags > 3) {
    fail_unsupported("registering read-only memory or I/O memory");
  }
  try {
    session().cpu.lend({static_cast<std::byte*>(pointer), bytes});
  } catch (const Error&) {
    throw Refusal(error::already_registered);
  }
  remember(pointer, {context, 0, flags});
}

void free_device(void* pointer) {
  free_as(pointer, MemoryKind::device);
}

void free_pinned(void* pointer) {
  free_as(pointer, MemoryKind::pinned);
}

void unregister_host_memory(void* pointer) {
  use_context();
  refuse_unless(live_memory_at(pointer).has_value(), error::not_registered);
  free_as(pointer, MemoryKind::lent);
}

void allocate_in_stream(void** pointer, std::size_t bytes, void* stream) {
  const std::shared_ptr<CudaStream> on = stream_for_work(stream);
  allocate(pointer, {use_context(), bytes, 0, allocations().pool},
           [&] { return session().cpu.allocate(stream_for_pool(*on), bytes); });
}

void allocate_from_pool(void** pointer, std::size_t bytes, void* pool, void* stream) {
  require_pool(pool);
  allocate_in_stream(pointer, bytes, stream);
}

void free_in_stream(void* pointer, void* stream) {
  const std::shared_ptr<CudaStream> on = stream_for_work(stream);
  if (pointer != nullptr) {
    require_freed_as(pointer, MemoryKind::device);
    conclude(session().cpu.release(stream_for_pool(*on), pointer));
    forget(pointer);
  }
}

void get_default_pool(void** pool, int device) {
  require_device(device);
  store(pool, allocations().pool);
}

// The pool keeps nothing in reserve, so its policies are only stored.
void get_pool_attribute(void* pool, int attribute, void* value) {
  require_pool(pool);
  refuse_unless(attribute >= 1 && attribute <= pool_most_used);
  const Allocations& all = allocations();
  if (attribute < pool_threshold) {
    store_as(value, all.reuse_policies.at(attribute - 1));
  } else if (attribute == pool_threshold) {
    store_as(value, all.release_threshold);
  } else {
    const bool is_current = attribute == pool_reserved || attribute == pool_used;
    store_as(value, is_current ? all.pooled_bytes : all.most_pooled_bytes);
  }
}

void set_pool_attribute(void* pool, int attribute, void* value) {
  require_pool(pool);
  refuse_unless(attribute >= 1 && value != nullptr);
  Allocations& all = allocations();
  if (attribute < pool_threshold) {
    all.reuse_policies.at(attribute - 1) = *static_cast<int*>(value);
  } else if (attribute == pool_threshold) {
    all.release_threshold = *static_cast<std::uint64_t*>(value);
  } else {
    refuse_unless(attribute == pool_most_reserved || attribute == pool_most_used);
    all.most_pooled_bytes = all.pooled_bytes;
  }
}

void trim_pool(void* pool, std::size_t /*bytes*/) {
  require_pool(pool);
}

void get_total_memory(std::size_t* bytes, int device) {
  require_device(device);
  store(bytes, total_bytes());
}

void get_memory_info(std::size_t* free, std::size_t* total) {
  use_context();
  store_if_wanted(free, total_bytes() - allocations().used_bytes);
  store_if_wanted(total, total_bytes());
}

}  // namespace warpsmith::sanitize
