#include "interp/memory/global_memory.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace warpsmith::interp {
namespace {

// The quarantine holds addresses, and no memory.
constexpr std::size_t most_quarantined = 4096;
constexpr std::uint64_t most_quarantined_bytes = std::uint64_t{4} << 30U;

bool is_mapped(std::uint64_t address) {
  static const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  unsigned char is_resident = 0;
  return mincore(std::bit_cast<void*>(address / page * page), 1, &is_resident) == 0;
}

std::uint64_t distance_to(const GlobalMemory::Region& region, std::uint64_t address) {
  return address < region.start ? region.start - address
                                : address - std::min(address, region.start + region.size);
}

GlobalMemory::Region region_of(GlobalAllocation& allocation) {
  return {.start = allocation.start,
          .size = allocation.size,
          .bytes = allocation.bytes,
          .written = allocation.written ? &*allocation.written : nullptr};
}

}  // namespace

std::byte* GlobalMemory::allocate(std::size_t size, Residence residence) {
  std::unique_ptr<GlobalAllocation> allocation = GlobalAllocation::make(size, residence);
  // The process may be short of addresses.
  if (allocation == nullptr && !quarantine_.empty()) {
    while (!quarantine_.empty()) {
      end_oldest_quarantine();
    }
    allocation = GlobalAllocation::make(size, residence);
  }
  return allocation == nullptr ? nullptr : add(std::move(allocation));
}

bool GlobalMemory::borrow(std::span<std::byte> bytes) {
  const auto start = std::bit_cast<std::uintptr_t>(bytes.data());
  const auto next = allocations_.lower_bound(start);
  if (bytes.empty() || allocation_near(start) != nullptr ||
      (next != allocations_.end() && next->first - start < bytes.size())) {
    return false;
  }
  add(GlobalAllocation::borrow(bytes));
  return true;
}

std::byte* GlobalMemory::add(std::unique_ptr<GlobalAllocation> allocation) {
  const std::uint64_t start = allocation->start;
  if (on_allocation) {
    on_allocation(start, allocation->size);
  }
  allocations_[start] = std::move(allocation);
  return std::bit_cast<std::byte*>(start);
}

bool GlobalMemory::free(std::uint64_t address) {
  const auto found = allocations_.find(address);
  if (found == allocations_.end() || found->second->bytes == nullptr) {
    return false;
  }
  if (const auto block = heap_.extract(address)) {
    heap_bytes_ -= block.mapped();
  }
  GlobalAllocation& allocation = *found->second;
  if (allocation.residence == Residence::lent) {
    allocations_.erase(found);
    return true;
  }
  while (quarantine_.size() == most_quarantined || quarantined_bytes_ > most_quarantined_bytes) {
    end_oldest_quarantine();
  }
  allocation.free();
  quarantine_.push_back(address);
  quarantined_bytes_ += allocation.size;
  return true;
}

void GlobalMemory::end_oldest_quarantine() {
  quarantined_bytes_ -= allocations_.extract(quarantine_.front()).mapped()->size;
  quarantine_.pop_front();
}

std::uint64_t GlobalMemory::heap_allocate(std::uint64_t bytes) {
  const std::uint64_t charged = std::max<std::uint64_t>(bytes, 64);
  const bool fits = charged <= heap_limit - std::min(heap_bytes_, heap_limit);
  const auto address =
      std::bit_cast<std::uintptr_t>(fits ? allocate(bytes, Residence::device_only) : nullptr);
  if (address != 0) {
    heap_[address] = charged;
    heap_bytes_ += charged;
  }
  return address;
}

bool GlobalMemory::heap_free(std::uint64_t address) {
  return heap_.contains(address) && free(address);
}

const GlobalAllocation* GlobalMemory::allocation_near(std::uint64_t address) const {
  const auto after = allocations_.upper_bound(address);
  if (after != allocations_.begin() && std::prev(after)->second->is_near(address)) {
    return std::prev(after)->second.get();
  }
  return after != allocations_.end() && after->second->is_near(address) ? after->second.get()
                                                                        : nullptr;
}

bool GlobalMemory::is_freed(std::uint64_t address) const {
  const GlobalAllocation* near = allocation_near(address);
  return near != nullptr && near->bytes == nullptr && address - near->start < near->size;
}

// An overrun of memory that the host has lent also ends in the host's own.
bool GlobalMemory::is_hosts_own(std::uint64_t address) const {
  constexpr std::uint64_t longest_overrun = 256;
  const Region below = allocation_at(address);
  const bool is_overrun = below.bytes != nullptr && distance_to(below, address) < longest_overrun;
  return lent_.empty() && !is_overrun && allocation_near(address) == nullptr && is_mapped(address);
}

void GlobalMemory::note_written(std::uint64_t address, std::uint64_t size) {
  const Region region = allocation_at(address);
  if (region.written != nullptr && region.holds(address, size)) {
    region.written->set(address, size, true);
  }
}

void GlobalMemory::lend(std::vector<Loan> loans) {
  tensors_ = loans;
  // A tensor may extend beyond its allocation, so it is clipped.
  for (Loan& loan : loans) {
    loan.has_gaps = loan.layout.has_gaps();
    const Region own = allocation_at(loan.start + loan.size - 1);
    const GlobalAllocation* near = allocation_near(loan.start);
    if (own.size > 0 &&
        (own.start >= loan.start || (near != nullptr && near->start == own.start))) {
      const std::uint64_t end = std::min(loan.start + loan.size, own.start + own.size);
      loan.start = std::clamp(loan.start, own.start, end);
      loan.size = end - loan.start;
      loan.bytes = own.bytes == nullptr ? nullptr : own.bytes + (loan.start - own.start);
      loan.written = own.written;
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
  return region_of(*std::prev(after)->second);
}

std::byte* GlobalMemory::find(std::uint64_t address, std::uint64_t size) const {
  const Region region = region_at(address);
  return region.holds(address, size) ? region.bytes + (address - region.start) : nullptr;
}

std::string GlobalMemory::describe(std::uint64_t address) const {
  if (is_hosts_own(address)) {
    return fmt::format("address {:#x}, which is ordinary host memory and in no buffer", address);
  }
  std::vector<Loan> regions = lent_;
  auto next = allocations_.upper_bound(address);
  next = next == allocations_.begin() ? next : std::prev(next);
  for (int i = 0; i < 2 && next != allocations_.end(); ++i, ++next) {
    const Region whole = region_of(*next->second);
    if (!is_lent_from(whole)) {
      regions.push_back({whole, ""});
    }
  }
  const auto distance = [&](const Region& region) {
    return distance_to(region, address);
  };
  const auto nearest = std::ranges::min_element(regions, {}, distance);
  if (nearest == regions.end() || distance(*nearest) >= std::uint64_t{1} << 30U) {
    return fmt::format("address {:#x}, which is in no buffer", address);
  }
  return fmt::format("offset {} of a {}{} of {} bytes{}",
                     static_cast<std::int64_t>(address - nearest->start),
                     nearest->bytes == nullptr ? "freed " : "",
                     nearest->is_read_only ? "read-only input" : "buffer", nearest->size,
                     nearest->name.empty() ? "" : fmt::format(" ({})", nearest->name));
}

}  // namespace warpsmith::interp
