#include "interp/ptx/register_pool.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

void warn_of_missing_bound(Execution& execution) {
  report(execution.cluster,
         {FindingKind::launch_bounds, execution.site(), execution.step, Severity::warning},
         []() -> Explanation {
           return {
               "ptxas ignores setmaxnreg, because the kernel does not say how many registers a "
               "thread starts with",
               "give the kernel .maxnreg, or .minnctapersm with .maxntid or .reqntid"};
         });
}

}  // namespace

// A thread's registers are limited by `.maxnreg`, or by how many warps share each quarter of a
// multiprocessor. Within that, ptxas starts it with the most that any `setmaxnreg` asks for.
std::optional<std::uint32_t> entry_registers(const ptx::FunctionView& kernel, std::uint32_t asked) {
  if (const std::optional<Dim3> most = kernel.dimensions(".maxnreg")) {
    return std::min(static_cast<std::uint32_t>(align_up(most->x, 8)), asked);
  }
  const std::optional<Dim3> blocks = kernel.dimensions(".minnctapersm");
  std::optional<Dim3> threads = kernel.dimensions(".reqntid");
  threads = threads ? threads : kernel.dimensions(".maxntid");
  if (!blocks || !threads) {
    return std::nullopt;
  }
  constexpr std::uint64_t for_each_lane_of_a_quarter = 512;
  const std::uint64_t warps = (threads->volume() + warp_size - 1) / warp_size * blocks->x;
  const std::uint64_t most =
      for_each_lane_of_a_quarter / std::max<std::uint64_t>((warps + 3) / 4, 1);
  return std::min(static_cast<std::uint32_t>(most / 8 * 8), asked);
}

void change_registers(Execution& execution, bool is_increase, std::uint32_t count) {
  const PtxProgram& program = program_of(execution);
  if (!program.entry_registers) {
    warn_of_missing_bound(execution);
    return;
  }
  std::optional<RegisterChange>& change = state_of(execution.warp).register_change;
  const std::int64_t held = change ? change->count : *program.entry_registers;
  if (is_increase ? std::cmp_less(count, held) : std::cmp_greater(count, held)) {
    stop(execution.cluster, execution.site(),
         {FindingKind::operand,
          fmt::format("this {} the registers to {}, but the warp has {}",
                      is_increase ? "raises" : "lowers", count, held),
          "use .inc only to raise the count, and .dec only to lower it"});
  }
  std::int64_t& spare = state_of(execution.block()).spare_registers;
  if (count - held > spare) {
    execution.wait(execution.lanes, {Wait::On::registers, count});
    return;
  }
  spare -= count - held;
  change = {execution.step, count};
  ++execution.cluster.progress;
  for (Warp& warp : execution.block().warps) {
    warp.waiting &= ~warp.waiting_on(Wait::On::registers);
  }
}

void check_register_changes(const Execution& execution) {
  const std::vector<Warp>& warps = execution.block().warps;
  const auto count_in = [](const Warp& warp) {
    return state_of(warp).register_change.value_or(RegisterChange{}).count;
  };
  for (const Warp& warp : warps) {
    const std::size_t first = warp.index / 4 * 4;
    const auto group =
        std::span(warps).subspan(first, std::min<std::size_t>(4, warps.size() - first));
    // A warp that has run none has the least count, and is the graver fault.
    const auto other = std::ranges::min_element(group, {}, count_in);
    const std::optional<RegisterChange> change = state_of(warp).register_change;
    if (!change || count_in(*other) == change->count) {
      continue;
    }
    // CUTLASS's attention for Blackwell gives the warps of one warpgroup different counts.
    const Severity severity = count_in(*other) == 0 ? Severity::error : Severity::warning;
    report(execution.cluster,
           {FindingKind::barrier,
            {change->step, warp.block, warp.index, all_lanes},
            change->step,
            severity},
           [&]() -> Explanation {
             return {fmt::format("every warp of a warpgroup must run the same setmaxnreg, but "
                                 "warp {} does not run this one",
                                 other->index),
                     "run it before the warpgroup's warps take different branches"};
           });
  }
}

}  // namespace warpsmith::interp
