#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "interp/machine/program.hpp"
#include "interp/memory/access.hpp"

namespace warpsmith::interp {

namespace gcn {
struct Wave;
}

using Row = std::array<std::uint64_t, warp_size>;

/// The initial value of a register. It is a NaN in every float type of 16 bits or more, so that an
/// uninitialized read shows in the result.
inline constexpr std::uint32_t unset_register = 0x7FFF'7FAD;

struct Wait {
  enum class On : std::uint8_t { warp, warpgroup, block_barrier, cluster_barrier, mbarrier };

  On on = On::warp;
  std::uint32_t object = 0;  ///< The lanes awaited, a barrier's number or an mbarrier's address.
};

/// The groups that `commit_group` creates. Each is identified by the number of its last operation.
class AsyncGroups {
 public:
  void commit(std::uint32_t last_started);
  /// Returns the last operation that is complete when at most `left` groups are pending, or 0.
  std::uint32_t done_with(std::uint64_t left) const;

 private:
  std::vector<std::uint32_t> ends_;
};

/// A warp's `cp.async` copies or bulk stores. Each lane has its own groups.
struct AsyncCopies {
  std::uint32_t started = 0;
  std::map<unsigned, AsyncGroups> groups;
};

/// Tracks a warp's `wgmma` instructions and the registers that they use.
struct Products {
  struct Register {
    std::uint32_t product = 0;  ///< The number of the last `wgmma` that used the register.
    std::uint32_t product_step = 0;
    bool is_accumulator = false;
    std::uint32_t fences_at_touch = 0;  ///< `fences` + 1 at the register's last ordinary use.
    std::uint32_t touch_step = 0;
  };

  std::uint32_t started = 0;
  std::uint32_t done = 0;
  std::uint32_t fences = 0;
  bool is_group_fenced = false;
  AsyncGroups groups;
  std::vector<Register> registers;
};

/// The lanes of a register whose value came from uninitialized memory.
struct UnwrittenValue {
  LaneMask lanes = 0;
  Access origin = {};
};

struct Frame {
  const Routine* routine;
  std::uint32_t call_step;
  const std::vector<Passed>* results;  ///< Where the caller receives the results.
  std::uint64_t outer_top;
  std::vector<std::uint64_t> saved;  ///< The routine's slots, saved for a recursive call.
};

/// A thread's local memory and call stack.
struct Stack {
  std::vector<std::byte> bytes;
  std::vector<Frame> frames;
  std::uint64_t saved_bytes = 0;
};

/// Each lane has its own program counter. Lanes at the same step run together.
struct Warp {
  Row& row(Slot slot) { return registers[static_cast<std::size_t>(slot)]; }
  LaneMask lanes_where(Predicate predicate);
  LaneMask waiting_on(Wait::On on) const;
  LaneMask waiting_on(Wait wait) const;
  Stack& stack(unsigned lane);

  std::uint32_t block = 0;
  std::uint32_t index = 0;
  std::vector<Row> registers;
  std::vector<Stack> stacks;  ///< Empty until one is needed.
  WarpClocks clocks;
  std::map<Slot, UnwrittenValue> unwritten;

  std::array<std::uint32_t, warp_size> next_step = {};
  std::array<Wait, warp_size> waits = {};
  LaneMask alive = 0;
  LaneMask waiting = 0;
  LaneMask timed_out = 0;  ///< Lanes woken so that their mbarrier wait can fail.
  LaneMask yielded = 0;    ///< Lanes that used up a time slice, and let the others run first.

  LaneMask cluster_arrived = 0;   ///< Lanes that have arrived in the barrier's current phase.
  LaneMask cluster_released = 0;  ///< Lanes whose phase has completed, but that have yet to wait.

  Row offered = {};  ///< Each lane's input to the warp-wide instruction that it is at.
  std::function<std::uint64_t(std::uint32_t voters, std::uint32_t in_favour)>
      tally;  ///< Computes the result of `bar.red`.
  Slot tally_slot = Slot::sink;
  std::map<std::uint32_t, std::uint64_t> last_polls;  ///< A digest of what each step last read.

  AsyncCopies copies;
  AsyncCopies bulk_stores;
  Products products;
  std::shared_ptr<gcn::Wave> wave;
};

}  // namespace warpsmith::interp
