// Tracks which of a kernel's registers are allocated.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "amdgcn/ir/instruction.hpp"
#include "warpsmith/amdgcn/operand.hpp"

namespace warpsmith::amdgcn {

class Allocator {
 public:
  explicit Allocator(std::uint32_t owner) : owner_(owner) {}

  Gprs allocate(File file, int count, std::string_view name, Location where);
  Gprs pin(const Registers& wanted, std::string_view name, Location where);
  void release(Gprs registers, Location where);

  /// Throws unless the registers are currently allocated, or are special registers such as vcc.
  void require_live(Gprs registers, Location where) const;

  /// `release_from` frees all that was allocated after `mark`.
  std::uint32_t mark() const { return next_index_; }
  void release_from(std::uint32_t mark);
  /// Returns a mark for one later call of `allocate_mask_since`.
  std::uint32_t reserve() { return next_index_++; }
  /// Allocates two SGPRs that have been free ever since `reserved`, as if it had been done then.
  Gprs allocate_mask_since(std::uint32_t reserved, std::string_view name, Location where);
  /// Frees the allocation, if it is still live.
  void forget(Gprs registers) { live_.erase(registers.id.index); }

  int free_count(File file) const;

  /// One past the highest register that has ever been allocated.
  int extent(File file) const { return extents_.at(static_cast<std::size_t>(file)); }
  /// Raises the extent to at least `extent`, to cover registers that other code uses.
  void reach(File file, int extent);

 private:
  struct Allocation {
    Registers registers;
    std::string name;
    Location where;
  };

  const Allocation* holder_of(const Registers& wanted) const;
  void note_use(const Registers& registers);
  [[noreturn]] void fail_for_room(File file, int count, Location where) const;
  static std::string describe(const Allocation& allocation);

  std::uint32_t owner_;
  std::uint32_t next_index_ = 0;
  std::map<std::uint32_t, Allocation> live_;
  std::array<int, 3> extents_ = {};
  /// For each SGPR, the mark when it was last allocated or released by name.
  std::array<std::uint32_t, scalar::flat_scratch> last_used_ = {};
};

inline Registers registers_of(Gprs handle) {
  return {handle.file, handle.first, handle.count};
}

inline bool is_scc(Gprs handle) {
  return registers_of(handle) == registers_of(scc);
}

}  // namespace warpsmith::amdgcn
