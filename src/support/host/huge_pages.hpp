#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <sys/mman.h>

#include "support/bits.hpp"

namespace warpsmith {

/// Requests huge pages for a large array that is about to be filled. With small pages, page faults
/// take a third of the parsing time. The system may ignore the request.
inline void prefer_huge_pages(const void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (bytes >= 2 * huge_page) {
    const auto address = std::bit_cast<std::uintptr_t>(start);
    const std::uintptr_t first = align_up(address, huge_page);
    madvise(std::bit_cast<void*>(first), (address + bytes - first) / huge_page * huge_page,
            MADV_HUGEPAGE);
  }
}

}  // namespace warpsmith
