#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace warpsmith::interp {

/// The host memory that kernels may touch. A device address is the host address itself.
class GlobalMemory {
 public:
  void add(void* base, std::size_t size);
  void remove(void* base);

  /// Null unless the bytes lie within one region.
  std::byte* find(std::uint64_t address, std::uint64_t size) const;

  /// Where a stray address lies, in terms of the nearest region.
  std::string describe(std::uint64_t address) const;

 private:
  struct Region {
    std::byte* base;
    std::size_t size;
  };

  std::map<std::uint64_t, Region> regions_;
};

}  // namespace warpsmith::interp
