#include "interp/amdgcn/in_flight.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace warpsmith::interp::gcn {
namespace {

using amdgcn::Unit;

// Returns the largest `s_waitcnt` counts that wait for the instruction. Scalar and flat
// instructions can finish in any order, so they need 0.
amdgcn::Counts needs_of(const Pending& pending) {
  const Unit unit = pending.step->match.unit;
  const int count = unit == Unit::global || unit == Unit::lds ? pending.later : 0;
  return {pending.is_in_vm ? count : amdgcn::most_vm,
          pending.is_in_lgkm ? count : amdgcn::most_lgkm};
}

void report_use(const Execution& execution, const Pending& pending, std::string_view action) {
  report(execution.cluster, {FindingKind::in_flight, site_of(execution), pending.index},
         [&]() -> Explanation {
           return {fmt::format("this {} {}, which '{}' at {} may still be loading", action,
                               to_string(amdgcn::result_of(pending.step->match)->registers),
                               pending.step->instruction.mnemonic,
                               execution.cluster.grid.findings.line_in_words(pending.index)),
                   fmt::format("put {} before it", amdgcn::waitcnt_for(needs_of(pending)))};
         });
}

}  // namespace

void check_in_flight(const Execution& execution, const amdgcn::Step& step) {
  for (const Pending& pending : wave_of(execution).pending) {
    const std::string_view action = amdgcn::early_use(step.match, pending.step->match);
    if (!action.empty()) {
      report_use(execution, pending, action);
    }
  }
}

void issue(const Execution& execution, const amdgcn::Step& step) {
  const Unit unit = step.match.unit;
  std::vector<Pending>& pending = wave_of(execution).pending;
  for (Pending& earlier : pending) {
    earlier.later += earlier.step->match.unit == unit ? 1 : 0;
  }
  // A full counter stalls the wave.
  wait_for(execution, {});
  std::erase_if(pending, [](const Pending& earlier) { return earlier.later > amdgcn::most_vm; });
  pending.push_back({.step = &step,
                     .index = execution.step,
                     .is_in_vm = unit == Unit::global || unit == Unit::flat,
                     .is_in_lgkm = unit != Unit::global});
}

Epoch start_lds_write(const Execution& execution, Agent agent) {
  Wave& wave = wave_of(execution);
  wave.pending.back().lds_write = {execution.actor_for(agent), ++wave.lds_writes, 1};
  return wave.pending.back().lds_write;
}

void wait_for(const Execution& execution, amdgcn::Counts counts) {
  Clock landed;
  std::vector<Pending>& all = wave_of(execution).pending;
  for (Pending& pending : all) {
    const amdgcn::Counts needs = needs_of(pending);
    pending.is_in_vm &= counts.vm > needs.vm;
    pending.is_in_lgkm &= counts.lgkm > needs.lgkm;
    if (!pending.is_in_vm && !pending.is_in_lgkm && pending.lds_write.lanes != 0) {
      landed.join(Clock(pending.lds_write));
    }
  }
  std::erase_if(all,
                [](const Pending& pending) { return !pending.is_in_vm && !pending.is_in_lgkm; });
  if (!landed.empty()) {
    execution.warp.clocks.acquire(all_lanes, std::move(landed));
  }
}

}  // namespace warpsmith::interp::gcn
