#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace warpsmith::interp {

/// The host memory that kernels may touch. A device address is the host address itself.
class GlobalMemory {
 public:
  struct Region {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::byte* bytes = nullptr;
    bool is_read_only = false;

    bool holds(std::uint64_t address, std::uint64_t count) const {
      return address - start <= size && count <= size - (address - start) && bytes != nullptr;
    }
  };

  /// A tensor of a launch.
  struct Loan : Region {
    std::string name;
  };

  /// Aligned as on a GPU, and poisoned. Null if the host has no room.
  std::byte* allocate(std::size_t size);
  /// Says whether that was the start of an allocation.
  bool free(std::uint64_t address);

  /// Lets kernels touch these, in place of what was lent before, and no more of an allocation that
  /// one of them lies in. Those that overlap become one.
  void lend(std::vector<Loan> loans);

  /// The one that would hold the address, or an empty one.
  Region region_at(std::uint64_t address) const;
  /// Null unless the bytes lie within one region.
  std::byte* find(std::uint64_t address, std::uint64_t size) const;

  /// Makes any memory count as unwritten.
  static void fill_with_poison(std::span<std::byte> bytes);
  /// Whether nothing has written the eight bytes around the address since they were poisoned. At
  /// the region's edge, four are enough.
  static bool is_poisoned(const Region& region, std::uint64_t address);

  /// Where an address lies, in terms of the nearest region.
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
  std::vector<Loan> lent_;
};

}  // namespace warpsmith::interp
