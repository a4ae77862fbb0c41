// What the PTX instructions keep for each warp and each block.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "interp/ptx/values/value_flow.hpp"

namespace warpsmith::interp {

/// The groups that `commit_group` creates. Each is identified by the number of its last operation.
class AsyncGroups {
 public:
  void commit(std::uint32_t last_started) {
    constexpr std::size_t most_kept = 1024;  // Far more than hardware lets stay pending.
    if (ends_.size() == 2 * most_kept) {
      ends_.erase(ends_.begin(), ends_.begin() + most_kept);
    }
    ends_.push_back(last_started);
  }

  /// Returns the last operation that is complete when at most `left` groups are pending, or 0.
  std::uint32_t done_with(std::uint64_t left) const {
    return left < ends_.size() ? ends_[ends_.size() - 1 - left] : 0;
  }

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

/// Tracks a warp's `tcgen05` instructions. Times are those of the warp's own clock.
struct TensorWork {
  std::uint32_t last_load = 0;
  std::uint32_t loads_done = 0;
  /// For each register, the time of the `tcgen05.ld` that its value comes from, or 0.
  std::vector<std::uint32_t> loaded_at;
  /// For each lane, the work of other threads that its own is queued behind.
  std::map<unsigned, Clock> queued_behind;
};

struct Frame {
  const Routine* routine;
  CodePoint call;
  const std::vector<Passed>* results;  ///< Where the caller receives the results.
  std::uint64_t outer_top;
  std::vector<std::uint64_t> saved;  ///< The routine's slots, saved for a recursive call.
};

struct CallStack {
  std::vector<Frame> frames;
  std::uint64_t saved_bytes = 0;
};

/// One `setmaxnreg` that a warp has run.
struct RegisterChange {
  std::uint32_t step;
  std::uint32_t count;
};

struct WarpState : VendorState {
  explicit WarpState(const PtxProgram& program) : values(program) {}

  CallStack& calls_of(unsigned lane) {
    calls.resize(warp_size);
    return calls[lane];
  }

  ValueFlow values;
  std::vector<CallStack> calls;  ///< Empty until one is needed.
  Row offered = {};              ///< Each lane's input to the warp-wide instruction that it is at.
  Undefined undefined_offers;
  AsyncCopies copies;
  AsyncCopies bulk_stores;
  Products products;
  TensorWork tensor_work;
  std::optional<RegisterChange> register_change;  ///< The latest.
  std::optional<std::uint32_t> last_store;
  std::optional<std::uint32_t> last_barrier;  ///< The last aligned one for the whole block.
};

/// The box that a tensor copy has written to shared memory.
struct TileCopy {
  std::uint32_t step;
  std::uint32_t bytes;
  std::uint32_t row_bytes;  ///< From one row to the next.
  std::uint32_t rows;       ///< Along the box's second dimension.
  Swizzle swizzle;
  SwizzleAtom atom;
};

struct SharedOperands;
struct TensorMemory;

struct BlockState : VendorState {
  std::map<std::uint32_t, TileCopy> tiles;  ///< By shared address.
  /// For each warpgroup, the operands of the products that only some of its warps have started.
  std::map<std::uint32_t, std::deque<std::shared_ptr<SharedOperands>>> operands;
  std::shared_ptr<TensorMemory> tensor_memory;  ///< Null until it is needed.
  std::int64_t spare_registers = 0;  ///< For each lane, what `setmaxnreg.dec` has given up.
  /// For the last store of threads that have exited, the last barrier that they passed.
  std::map<std::uint32_t, std::optional<std::uint32_t>> final_stores;
  std::optional<std::uint32_t> failed_cancel;  ///< The step that found that a `try_cancel` failed.
};

inline WarpState& state_of(const Warp& warp) {
  return static_cast<WarpState&>(*warp.state);
}

inline BlockState& state_of(const Block& block) {
  return static_cast<BlockState&>(*block.state);
}

inline ValueFlow& values_of(const Execution& execution) {
  return state_of(execution.warp).values;
}

}  // namespace warpsmith::interp
