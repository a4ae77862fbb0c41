#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "interp/machine/program.hpp"
#include "interp/memory/access.hpp"

namespace warpsmith::interp {

using Row = std::array<std::uint64_t, warp_size>;

/// The initial value of a register. It is a NaN in every float type of 16 bits or more, so that an
/// uninitialized read shows in the result.
inline constexpr std::uint32_t unset_register = 0x7FFF'7FAD;

struct Wait {
  enum class On : std::uint8_t {
    warp,
    warpgroup,
    block_barrier,
    cluster_barrier,
    mbarrier,
    registers,
    tensor_memory,
    peer_to_allocate,
    peer_to_free
  };

  On on = On::warp;
  /// The lanes awaited, a barrier's number, an mbarrier's address or a count of registers or
  /// columns.
  std::uint32_t object = 0;
};

/// A wait on an mbarrier that returned although no phase had completed since the warp's last one.
struct StaleWait {
  CodePoint point;
  std::uint32_t mbarrier;
  std::uint64_t phase;  ///< The mbarrier's current phase at the time.
};

/// The arrivals that complete a block barrier once.
struct BarrierRound {
  std::vector<Epoch> arrivals;
  bool is_complete = false;
};

/// A warp's `bar.arrive`, after which it may run ahead of the barrier.
struct EarlyArrival {
  std::uint32_t step;
  std::shared_ptr<const BarrierRound> round;
};

/// A thread's local memory.
struct Stack {
  std::vector<std::byte> bytes;
  std::size_t depth = 0;  ///< The number of calls that have not returned.
  Calls calls = Calls::none;
};

/// Each lane has its own program counter. Lanes at the same step run together.
struct Warp {
  Row& row(Slot slot) { return registers[static_cast<std::size_t>(slot)]; }
  LaneMask lanes_where(Predicate predicate);
  LaneMask waiting_on(Wait::On on) const;
  LaneMask waiting_on(Wait wait) const;
  Stack& stack(unsigned lane);
  void go_to(std::uint32_t step, LaneMask lanes);
  Site site_at(std::uint32_t step, LaneMask lanes) const {
    const bool may_be_called = !stacks.empty() && lanes != 0;
    return {step,  block, index,
            lanes, 0,     may_be_called ? stacks[first_lane(lanes)].calls : Calls::none};
  }

  std::uint32_t block = 0;
  std::uint32_t index = 0;
  std::vector<Row> registers;
  std::vector<Stack> stacks;  ///< Empty until one is needed.
  WarpClocks clocks;
  std::unique_ptr<VendorState> state;

  std::array<std::uint32_t, warp_size> next_step = {};
  std::array<Wait, warp_size> waits = {};
  LaneMask alive = 0;
  LaneMask waiting = 0;
  LaneMask timed_out = 0;  ///< Lanes woken so that their mbarrier wait can fail.
  LaneMask yielded = 0;    ///< Lanes that used up a time slice, and let the others run first.

  LaneMask cluster_arrived = 0;   ///< Lanes that have arrived in the barrier's current phase.
  LaneMask cluster_released = 0;  ///< Lanes whose phase has completed, but that have yet to wait.

  std::function<std::uint64_t(std::uint32_t voters, std::uint32_t in_favour)>
      tally;  ///< Computes the result of `bar.red`.
  Slot tally_slot = Slot::sink;
  std::map<std::uint32_t, std::uint64_t> last_polls;     ///< A digest of what each step last read.
  std::map<std::uint32_t, EarlyArrival> early_arrivals;  ///< By barrier.
  std::map<std::uint32_t, std::uint64_t> phases_seen;    ///< By mbarrier.
  std::optional<StaleWait> stale_wait;
};

}  // namespace warpsmith::interp
