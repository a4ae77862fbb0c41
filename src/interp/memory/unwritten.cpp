#include "interp/memory/unwritten.hpp"

#include <fmt/core.h>

namespace warpsmith::interp {
namespace {

const Step& step_of(const Execution& execution) {
  return execution.cluster.program.steps[execution.step];
}

UnwrittenValue held_in(const Warp& warp, Slot slot, LaneMask lanes) {
  const auto found = warp.unwritten.find(slot);
  return found == warp.unwritten.end()
             ? UnwrittenValue()
             : UnwrittenValue{found->second.lanes & lanes, found->second.origin};
}

// Records which lanes of the step's results are uninitialized. Only the lanes in `among` change.
void set_results(Execution& execution, LaneMask among, const UnwrittenValue& value) {
  for (const RegisterUse& use : step_of(execution).registers) {
    if (!use.is_written) {
      continue;
    }
    UnwrittenValue& held = execution.warp.unwritten[use.slot];
    held = {(held.lanes & ~among) | value.lanes, value.lanes != 0 ? value.origin : held.origin};
    if (held.lanes == 0) {
      execution.warp.unwritten.erase(use.slot);
    }
  }
}

// Computes what the step's result would be if every uninitialized source were `bits`.
Row result_with(Execution& execution, std::uint64_t bits) {
  const Step& step = step_of(execution);
  std::map<Slot, Row> saved;
  for (const RegisterUse& use : step.registers) {
    Row& row = execution.row(use.slot);
    saved.emplace(use.slot, row);
    for_each_lane(held_in(execution.warp, use.slot, all_lanes).lanes,
                  [&](unsigned lane) { row[lane] = bits; });
  }
  step.action(execution);
  const Row result = execution.row(step.registers[0].slot);
  for (const auto& [slot, row] : saved) {
    execution.row(slot) = row;
  }
  return result;
}

LaneMask lanes_affected(Execution& execution, LaneMask among) {
  const Type type = step_of(execution).registers[0].type;
  const unsigned spare = type == pred ? 63 : 64 - 8 * size_of(type);
  const Row low = result_with(execution, 0);
  const Row high = result_with(execution, ~std::uint64_t{0});
  return lanes_with(among, [&](unsigned lane) { return (low[lane] ^ high[lane]) << spare != 0; });
}

void report_use(const Execution& execution, const UnwrittenValue& value) {
  if (value.lanes != 0) {
    const std::string line = execution.cluster.grid.findings.line_in_words(execution.step);
    report_unwritten(execution.cluster, value.origin,
                     {"the uninitialized value is used at " + line});
  }
}

}  // namespace

void report_unwritten(const Cluster& cluster, const Access& access,
                      std::vector<std::string> notes) {
  FindingLog& log = cluster.grid.findings;
  if (log.is_new(FindingKind::uninitialized, access.site.step, access.site.step)) {
    log.add(whereabouts(cluster, access.site),
            {FindingKind::uninitialized,
             fmt::format("{}, which nothing has written", cluster.describe(access)),
             access.space == Space::shared
                 ? "write it first, and put a barrier before the read if another thread writes it"
                 : "write or fill the buffer before the launch",
             std::move(notes)});
  }
}

void hold_unwritten(Execution& execution, const Access& access) {
  set_results(execution, access.site.lanes, {access.site.lanes, access});
}

void follow_unwritten(Execution& execution, LaneMask unguarded) {
  const Step& step = step_of(execution);
  report_use(execution, held_in(execution.warp, step.guard.slot, unguarded));
  UnwrittenValue read;
  for (const RegisterUse& use : step.registers) {
    const UnwrittenValue held =
        held_in(execution.warp, use.slot, use.is_written ? 0 : execution.lanes);
    read = {read.lanes | held.lanes, held.lanes != 0 ? held.origin : read.origin};
  }
  if (step.flow == Flow::uses) {
    report_use(execution, read);
    read.lanes = 0;
  } else if (step.flow == Flow::selects && read.lanes != 0) {
    read.lanes = lanes_affected(execution, read.lanes);
  }
  set_results(execution, execution.lanes, read);
}

}  // namespace warpsmith::interp
