#include "interp/ptx/matrix/products.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace warpsmith::interp {
namespace {

constexpr std::uint32_t warps_in_group = 4;

std::span<Warp> warpgroup_of(const Execution& execution) {
  const std::span<Warp> warps = execution.block().warps;
  const std::size_t first = execution.warp.index / warps_in_group * warps_in_group;
  if (first + warps_in_group > warps.size()) {
    stop(execution.cluster, execution.site(),
         {FindingKind::barrier,
          "wgmma needs a warpgroup of four warps, but the block's last warpgroup has fewer",
          "launch a multiple of 128 threads"});
  }
  return warps.subspan(first, warps_in_group);
}

Actor product_actor(const Execution& execution) {
  return actor(execution.block().index, Agent::product, execution.warp.index / warps_in_group);
}

Products::Register& register_state(const Execution& execution, Slot slot) {
  return state_of(execution.warp).products.registers[static_cast<std::size_t>(slot)];
}

// Compilers move register accesses past the wgmma.fence of the group that needs them, and ptxas
// moves them back. A fence anywhere earlier in the group is therefore accepted.
void check_fence(const Execution& execution, std::span<const Slot> slots) {
  const Products& products = state_of(execution.warp).products;
  const auto touched = std::ranges::find_if(slots, [&](Slot slot) {
    return register_state(execution, slot).fences_at_touch > products.fences;
  });
  if (products.is_group_fenced || (products.fences > 0 && touched == slots.end())) {
    return;
  }
  report(execution.cluster, {FindingKind::in_flight, execution.site()}, [&]() -> Explanation {
    const FindingLog& log = execution.cluster.grid.findings;
    return {touched == slots.end()
                ? "there is no wgmma.fence before this first wgmma"
                : fmt::format("there is no wgmma.fence between this wgmma and the earlier use of "
                              "its registers at {}",
                              log.line_in_words(register_state(execution, *touched).touch_step)),
            "run wgmma.fence.sync.aligned before the first wgmma of each group"};
  });
}

void report_touch(const Execution& execution, const RegisterUse& use,
                  const Products::Register& state, bool only_unpacks = false) {
  Occurrence found = {FindingKind::in_flight, execution.site(), state.product_step};
  found.severity = only_unpacks ? Severity::warning : Severity::error;
  report(execution.cluster, found, [&]() -> Explanation {
    const std::string_view name =
        program_of(execution).image->module.node(use.node).first_token().text();
    Explanation text = {
        fmt::format("this {} {}, {} of the wgmma at {}, which may still be in flight",
                    use.is_written ? "writes" : "reads", name,
                    state.is_accumulator ? "an accumulator" : "an operand",
                    execution.cluster.grid.findings.line_in_words(state.product_step)),
        "first run wgmma.commit_group, and then wgmma.wait_group (wait_for_mma in the tile "
        "builder) with a count low enough to wait for that wgmma"};
    if (only_unpacks) {
      text.notes.emplace_back("ptxas keeps the result right by waiting after every wgmma (C7514)");
    }
    return text;
  });
}

// Compilers copy accumulators that are in flight, and ptxas coalesces the two registers. Triton
// also unpacks f16 accumulators early. Returns whether the move is one of these.
bool passes_on_product(const Execution& execution, const Instruction& move) {
  const std::span results(move.registers.begin(), move.registers.end() - 1);
  const RegisterUse& source = move.registers.back();
  const Products::Register state = register_state(execution, source.slot);
  if (source.is_written || state.product <= state_of(execution.warp).products.done ||
      !std::ranges::all_of(results, &RegisterUse::is_written)) {
    return false;
  }
  if (results.size() > 1 && state.is_accumulator) {
    report_touch(execution, source, state, true);
  }
  for (const RegisterUse& result : results) {
    register_state(execution, result.slot) = state;
  }
  return true;
}

}  // namespace

Epoch start_product(Execution& execution, std::span<const Slot> accumulator,
                    std::span<const Slot> a_registers) {
  Products& products = state_of(execution.warp).products;
  check_fence(execution, accumulator);
  check_fence(execution, a_registers);
  ++products.started;
  for (const Slot slot : a_registers) {
    register_state(execution, slot) = {products.started, execution.step, false};
  }
  for (const Slot slot : accumulator) {
    register_state(execution, slot) = {products.started, execution.step, true};
  }
  for (Warp& warp : warpgroup_of(execution)) {
    warp.waiting &= ~warp.waiting_on(Wait::On::warpgroup);
  }
  ++execution.cluster.progress;
  return {product_actor(execution), products.started, 1};
}

void fence_products(Execution& execution) {
  ++state_of(execution.warp).products.fences;
  state_of(execution.warp).products.is_group_fenced = true;
}

void commit_products(Execution& execution) {
  Products& products = state_of(execution.warp).products;
  products.groups.commit(products.started);
  products.is_group_fenced = false;
}

void wait_for_products(Execution& execution, std::uint64_t groups_left) {
  Products& products = state_of(execution.warp).products;
  const std::uint32_t last = products.groups.done_with(groups_left);
  if (last <= products.done) {
    return;
  }
  if (std::ranges::any_of(warpgroup_of(execution), [&](const Warp& warp) {
        return state_of(warp).products.started < last;
      })) {
    execution.wait(execution.lanes, {Wait::On::warpgroup});
    return;
  }
  products.done = last;
  execution.warp.clocks.acquire(all_lanes, Clock({product_actor(execution), last, all_lanes}));
}

void check_product_registers(Execution& execution) {
  const Products& products = state_of(execution.warp).products;
  const Instruction& instruction = instruction_of(execution);
  if (instruction.is_move && instruction.registers.size() >= 2 &&
      passes_on_product(execution, instruction)) {
    return;
  }
  for (const RegisterUse& use : instruction.registers) {
    Products::Register& state = register_state(execution, use.slot);
    if (state.product > products.done && (use.is_written || state.is_accumulator)) {
      report_touch(execution, use, state);
    }
    if (use.is_written || state.is_accumulator) {
      state.fences_at_touch = products.fences + 1;
      state.touch_step = execution.step;
    }
  }
}

}  // namespace warpsmith::interp
