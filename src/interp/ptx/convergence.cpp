#include "interp/ptx/convergence.hpp"

#include <fmt/core.h>

#include "interp/machine/barriers.hpp"
#include "interp/ptx/register_pool.hpp"
#include "interp/ptx/tcgen05/allocation.hpp"

namespace warpsmith::interp {
namespace {

// A barrier does not wait for threads that have exited. But if they ran the code that follows it,
// they have not left early: they have gone around it.
void check_skipped_barrier(Execution& execution) {
  const std::optional<std::uint32_t> barrier = state_of(execution.warp).last_barrier;
  const auto& final_stores = state_of(execution.block()).final_stores;
  const auto exited = final_stores.find(execution.step);
  if (!barrier || *barrier > execution.step || exited == final_stores.end() ||
      exited->second == barrier) {
    return;
  }
  Site site = execution.site();
  site.step = *barrier;
  report(execution.cluster, {FindingKind::barrier, site, execution.step, Severity::warning},
         [&]() -> Explanation {
           return {
               fmt::format("every thread of the block must run this aligned barrier, but some "
                           "go around it to {}",
                           execution.cluster.grid.findings.line_in_words(execution.site().point())),
               "move the barrier out of the branch"};
         });
}

}  // namespace

void check_convergence(Execution& execution, LaneMask unguarded) {
  const Instruction& instruction = instruction_of(execution);
  if (instruction.is_aligned && execution.lanes != unguarded) {
    stop(
        execution.cluster, execution.site(),
        {FindingKind::barrier,
         "every lane of the warp must run this aligned instruction, but its guard is false in some",
         "give the guard the same value in the whole warp"});
  }
  if (instruction.is_store) {
    check_skipped_barrier(execution);
    state_of(execution.warp).last_store = execution.step;
  }
}

bool gather_whole_warp(Execution& execution) {
  if (execution.warp.alive != all_lanes) {
    stop(execution.cluster, execution.site(),
         {FindingKind::barrier,
          "this instruction needs all 32 lanes, but some have exited or were never launched",
          "launch whole warps, and do not let any of their lanes branch around it or exit early"});
  }
  return execution.gather_warp();
}

void exit_threads(Execution& execution) {
  const WarpState& state = state_of(execution.warp);
  // Lanes that ended after a later barrier have not skipped this one.
  if (state.last_store && state.last_barrier.value_or(0) <= *state.last_store) {
    state_of(execution.block()).final_stores[*state.last_store] = state.last_barrier;
  }
  exit_lanes(execution);
  if (execution.block().living_warps != 0) {
    return;
  }
  if (program_of(execution).entry_registers) {
    check_register_changes(execution);
  }
  check_tensor_memory_is_free(execution);
}

}  // namespace warpsmith::interp
