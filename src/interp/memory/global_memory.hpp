#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "interp/memory/element_layout.hpp"
#include "interp/memory/global_allocation.hpp"

namespace warpsmith::interp {

/// The host memory that kernels may touch.
class GlobalMemory {
 public:
  struct Region {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::byte* bytes = nullptr;
    bool is_read_only = false;
    bool has_gaps = false;  ///< Whether `is_in_tensor` must be asked about each access.
    /// As it was when the launch began. If it is null, only the poison tells what is unwritten.
    WrittenBytes* written = nullptr;

    bool holds(std::uint64_t address, std::uint64_t count) const {
      return address - start <= size && count <= size - (address - start) && bytes != nullptr;
    }
  };

  /// A tensor of a launch.
  struct Loan : Region {
    std::string name;
    ElementLayout layout = {};
    bool must_be_written = false;  ///< Whether the launch must write every element.
  };

  /// Returns the device address of unwritten memory, or null if the host has no room.
  std::byte* allocate(std::size_t size, Residence residence = Residence::device);
  /// Makes the host's memory accessible until `free`. Returns false if some of it already is.
  bool borrow(std::span<std::byte> bytes);
  /// Returns false unless the address is the start of a live allocation. The addresses of the most
  /// recently freed ones are not used again.
  bool free(std::uint64_t address);

  /// These implement a kernel's `malloc` and `free`. The first returns 0 when the heap is full.
  std::uint64_t heap_allocate(std::uint64_t bytes);
  bool heap_free(std::uint64_t address);

  /// The allocation, which may be freed, that the address is in or very near. Null if there is
  /// none.
  const GlobalAllocation* allocation_near(std::uint64_t address) const;
  bool is_freed(std::uint64_t address) const;
  /// Whether the address is of host memory that kernels cannot access.
  bool is_hosts_own(std::uint64_t address) const;
  /// Records a write, if the range is in an allocation that keeps such a record.
  void note_written(std::uint64_t address, std::uint64_t size);

  /// Makes these regions accessible, replacing the previous loans. The rest of an allocation that
  /// contains a loan becomes inaccessible. Overlapping loans are merged.
  void lend(std::vector<Loan> loans);

  const std::vector<Loan>& tensors() const { return tensors_; }
  /// Whether every byte is in an element of a lent tensor, and for a write, of a writable one.
  bool is_in_tensor(std::uint64_t address, std::uint64_t size, bool is_written) const;

  /// Returns the loan that contains the address, or else the nearest allocation at or below it. The
  /// region is empty if there is none, or if part of that allocation is lent.
  Region region_at(std::uint64_t address) const;
  /// Null unless the bytes lie within one region.
  std::byte* find(std::uint64_t address, std::uint64_t size) const;

  /// Describes an address relative to the nearest region.
  std::string describe(std::uint64_t address) const;

  std::uint64_t heap_limit = std::uint64_t{8} << 20U;  ///< The driver's default.
  /// Called with the range of each new allocation, whose addresses other memory may have had.
  std::function<void(std::uint64_t address, std::uint64_t size)> on_allocation = {};

 private:
  std::byte* add(std::unique_ptr<GlobalAllocation> allocation);
  void end_oldest_quarantine();
  Region allocation_at(std::uint64_t address) const;
  bool is_lent_from(const Region& allocation) const;

  std::map<std::uint64_t, std::unique_ptr<GlobalAllocation>> allocations_;  // Live and freed.
  std::deque<std::uint64_t> quarantine_;  // The freed ones, oldest first.
  std::uint64_t quarantined_bytes_ = 0;
  std::map<std::uint64_t, std::uint64_t> heap_;  // Sizes, by address.
  std::uint64_t heap_bytes_ = 0;
  std::vector<Loan> tensors_;
  std::vector<Loan> lent_;  // The tensors, clipped and merged.
};

}  // namespace warpsmith::interp
