#include "interp/memory/global_memory.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <iterator>
#include <new>

#include <fmt/core.h>

#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::align_val_t alignment{512};
constexpr std::size_t largest_allocation = std::size_t{1} << 36U;

// Larger buffers are not poisoned, so that the host need not commit pages that are never used.
constexpr std::size_t largest_poisoned = std::size_t{256} << 20U;

// A NaN in every float type of 16 bits or more, and a value that no computation is likely to give.
constexpr auto poison = std::bit_cast<std::array<std::byte, 8>>(0xFFF5'7FD3'FFB9'7FA7);

// Real data would too often match a shorter piece of the poison pattern.
constexpr std::size_t fewest_telling_bytes = 4;

// An overrun must not land in the next buffer, where it would go unseen.
constexpr std::size_t gap = 4096;

}  // namespace

void GlobalMemory::Free::operator()(std::byte* bytes) const {
  operator delete(bytes, alignment);
}

std::byte* GlobalMemory::allocate(std::size_t size) {
  auto* bytes = static_cast<std::byte*>(
      size <= largest_allocation ? operator new(size + gap, alignment, std::nothrow) : nullptr);
  if (bytes == nullptr) {
    return nullptr;
  }
  if (size <= largest_poisoned) {
    fill_with_poison({bytes, size});
  }
  allocations_[std::bit_cast<std::uintptr_t>(bytes)] = {std::unique_ptr<std::byte, Free>(bytes),
                                                        size};
  return bytes;
}

bool GlobalMemory::free(std::uint64_t address) {
  return allocations_.erase(address) > 0;
}

void GlobalMemory::lend(std::vector<Loan> loans) {
  tensors_ = loans;
  // A tensor may extend beyond its allocation, so it is clipped.
  for (Loan& loan : loans) {
    loan.has_gaps = loan.layout.has_gaps();
    const Region own = allocation_at(loan.start + loan.size - 1);
    if (own.size > 0 && own.start + own.size + gap > loan.start) {
      const std::uint64_t end = std::min(loan.start + loan.size, own.start + own.size);
      loan.start = std::clamp(loan.start, own.start, end);
      loan.size = end - loan.start;
      loan.bytes = own.bytes + (loan.start - own.start);
    }
  }
  std::ranges::sort(loans, {}, &Region::start);
  lent_.clear();
  for (const Loan& loan : loans) {
    if (lent_.empty() || lent_.back().start + lent_.back().size <= loan.start) {
      lent_.push_back(loan);
      continue;
    }
    Loan& merged = lent_.back();
    merged.size = std::max(merged.size, loan.start + loan.size - merged.start);
    merged.has_gaps |= loan.has_gaps || merged.is_read_only != loan.is_read_only;
    merged.is_read_only = merged.is_read_only && loan.is_read_only;
    merged.name += " and " + loan.name;
  }
}

bool GlobalMemory::is_in_tensor(std::uint64_t address, std::uint64_t size, bool is_written) const {
  for (const std::uint64_t end = address + size; address < end;) {
    std::uint64_t longest = 0;
    for (const Loan& tensor : tensors_) {
      if (tensor.holds(address, 1) && !(is_written && tensor.is_read_only)) {
        longest = std::max(longest, tensor.layout.run_from(address - tensor.start));
      }
    }
    if (longest == 0) {
      return false;
    }
    address += longest;
  }
  return true;
}

bool GlobalMemory::is_lent_from(const Region& allocation) const {
  return std::ranges::any_of(lent_,
                             [&](const Loan& loan) { return allocation.holds(loan.start, 0); });
}

GlobalMemory::Region GlobalMemory::region_at(std::uint64_t address) const {
  for (const Region& loan : lent_) {
    if (loan.holds(address, 1)) {
      return loan;
    }
  }
  const Region allocation = allocation_at(address);
  return is_lent_from(allocation) ? Region() : allocation;
}

GlobalMemory::Region GlobalMemory::allocation_at(std::uint64_t address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) {
    return {};
  }
  const auto& [start, allocation] = *std::prev(after);
  return {start, allocation.size, allocation.bytes.get()};
}

std::byte* GlobalMemory::find(std::uint64_t address, std::uint64_t size) const {
  const Region region = region_at(address);
  return region.holds(address, size) ? region.bytes + (address - region.start) : nullptr;
}

void GlobalMemory::fill_with_poison(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const std::size_t phase = std::bit_cast<std::uintptr_t>(bytes.data()) % poison.size();
    if (phase == 0 && bytes.size() >= poison.size()) {
      std::memcpy(bytes.data(), poison.data(), poison.size());
      bytes = bytes.subspan(poison.size());
    } else {
      bytes.front() = poison[phase];
      bytes = bytes.subspan(1);
    }
  }
}

bool GlobalMemory::is_poisoned(const Region& region, std::uint64_t address) {
  const std::uint64_t word = address / poison.size() * poison.size();
  if (region.holds(word, poison.size())) {
    return std::memcmp(region.bytes + (word - region.start), poison.data(), poison.size()) == 0;
  }
  const std::uint64_t start = std::max(word, region.start);
  const std::uint64_t size = std::min(word + poison.size(), region.start + region.size) - start;
  return size >= fewest_telling_bytes &&
         std::memcmp(region.bytes + (start - region.start), &poison[start - word], size) == 0;
}

bool GlobalMemory::has_poison(const Region& region, std::uint64_t address, std::uint64_t size) {
  const std::uint64_t end = address + size;
  if ((address | end) % poison.size() != 0 &&
      (is_poisoned(region, address) || is_poisoned(region, end - 1))) {
    return true;
  }
  const std::uint64_t last = end / poison.size() * poison.size();
  bool found = false;
#pragma GCC unroll 4
  for (std::uint64_t at = align_up(address, poison.size()); at < last; at += poison.size()) {
    std::uint64_t word = 0;
    std::memcpy(&word, region.bytes + (at - region.start), sizeof word);
    found |= word == std::bit_cast<std::uint64_t>(poison);
  }
  return found;
}

std::string GlobalMemory::describe(std::uint64_t address) const {
  constexpr std::uint64_t near = std::uint64_t{1} << 30U;
  std::string description = fmt::format("address {:#x}, which is in no buffer", address);
  std::uint64_t least_distance = near;
  std::vector<Loan> regions = lent_;
  for (const auto& [start, allocation] : allocations_) {
    const Region whole = {start, allocation.size, allocation.bytes.get()};
    if (!is_lent_from(whole)) {
      regions.push_back({whole, ""});
    }
  }
  for (const Loan& region : regions) {
    const std::uint64_t start = region.start;
    const std::uint64_t end = start + region.size;
    const std::uint64_t distance =
        address < start ? start - address : address - std::min(address, end);
    if (distance < least_distance) {
      least_distance = distance;
      description =
          fmt::format("offset {} of a {} of {} bytes", static_cast<std::int64_t>(address - start),
                      region.is_read_only ? "read-only input" : "buffer", region.size);
      description += region.name.empty() ? "" : fmt::format(" ({})", region.name);
    }
  }
  return description;
}

}  // namespace warpsmith::interp
