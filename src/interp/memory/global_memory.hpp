#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "interp/memory/element_layout.hpp"

namespace warpsmith::interp {

/// The host memory that kernels may touch. A device address is the host address itself.
class GlobalMemory {
 public:
  struct Region {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::byte* bytes = nullptr;
    bool is_read_only = false;
    bool has_gaps = false;  ///< Whether `is_in_tensor` must be asked about each access.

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

  /// Returns memory that is aligned as on a GPU and poisoned, or null if the host is out of memory.
  std::byte* allocate(std::size_t size);
  /// Returns false if the address is not the start of an allocation.
  bool free(std::uint64_t address);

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

  /// Fills memory with the pattern that marks it as uninitialized.
  static void fill_with_poison(std::span<std::byte> bytes);
  /// Whether the aligned eight bytes around the address still hold the poison. At the edge of a
  /// region, four bytes are enough.
  static bool is_poisoned(const Region& region, std::uint64_t address);
  /// The same for any byte of a range.
  static bool has_poison(const Region& region, std::uint64_t address, std::uint64_t size);

  /// Describes an address relative to the nearest region.
  std::string describe(std::uint64_t address) const;

 private:
  struct Free {
    void operator()(std::byte* bytes) const;
  };

  struct Allocation {
    std::unique_ptr<std::byte, Free> bytes;
    std::size_t size;
  };

  Region allocation_at(std::uint64_t address) const;
  bool is_lent_from(const Region& allocation) const;

  std::map<std::uint64_t, Allocation> allocations_;
  std::vector<Loan> tensors_;
  std::vector<Loan> lent_;  // The tensors, clipped and merged.
};

}  // namespace warpsmith::interp
