#include "interp/memory/global_allocation.hpp"

#include <bit>

#include <sys/mman.h>

#include "interp/memory/poison.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::size_t largest_allocation = std::size_t{1} << 36U;

// Larger buffers are not poisoned, so that the host need not commit pages that are never used.
constexpr std::size_t largest_poisoned = std::size_t{256} << 20U;

// An overrun must not land in the next buffer, where it would go unseen. Addresses that are closed
// to the host cost nothing.
constexpr std::size_t open_gap = 4096;
constexpr std::size_t closed_gap = std::size_t{1} << 20U;

}  // namespace

std::unique_ptr<GlobalAllocation> GlobalAllocation::make(std::size_t size, Residence residence) {
  const bool is_closed = residence == Residence::device_only;
  const std::size_t gap = is_closed ? closed_gap : open_gap;
  std::unique_ptr<GlobalAllocation> made(new GlobalAllocation);
  void* mapping = size > largest_allocation ? MAP_FAILED
                                            : mmap(nullptr, size + 2 * gap,
                                                   is_closed ? PROT_NONE : PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) {
    return nullptr;
  }
  made->bytes = static_cast<std::byte*>(mapping) + gap;
  made->start = std::bit_cast<std::uintptr_t>(made->bytes);
  made->size = size;
  made->residence = residence;
  made->gap_ = gap;
  if (is_closed) {
    const std::size_t count = WrittenBytes::words_for(size);
    made->hidden_.reset(std::calloc(count * sizeof(std::uint64_t) + size, 1));
    auto* words = static_cast<std::uint64_t*>(made->hidden_.get());
    if (words == nullptr) {
      return nullptr;
    }
    made->written.emplace(made->start, std::span(words, count));
    made->bytes = reinterpret_cast<std::byte*>(words + count);
  }
  if (size <= largest_poisoned) {
    fill_with_poison({made->bytes, size});
  }
  return made;
}

std::unique_ptr<GlobalAllocation> GlobalAllocation::borrow(std::span<std::byte> bytes) {
  std::unique_ptr<GlobalAllocation> made(new GlobalAllocation);
  made->bytes = bytes.data();
  made->start = std::bit_cast<std::uintptr_t>(bytes.data());
  made->size = bytes.size();
  return made;
}

GlobalAllocation::~GlobalAllocation() {
  if (residence != Residence::lent) {
    munmap(std::bit_cast<void*>(start - gap_), size + 2 * gap_);
  }
}

void GlobalAllocation::free() {
  if (hidden_ == nullptr) {
    madvise(std::bit_cast<void*>(start - gap_), size + 2 * gap_, MADV_DONTNEED);
  }
  bytes = nullptr;
  written.reset();
  hidden_.reset();
}

}  // namespace warpsmith::interp
