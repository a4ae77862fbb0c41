#include "interp/matrix/products.hpp"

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

Products::Register& state_of(const Execution& execution, Slot slot) {
  return execution.warp.products.registers[static_cast<std::size_t>(slot)];
}

// Compilers move register accesses past the wgmma.fence of the group that needs them, and ptxas
// moves them back. A fence anywhere earlier in the group is therefore accepted.
void check_fence(const Execution& execution, std::span<const Slot> slots) {
  const Products& products = execution.warp.products;
  const auto touched = std::ranges::find_if(slots, [&](Slot slot) {
    return state_of(execution, slot).fences_at_touch > products.fences;
  });
  if (products.is_group_fenced || (products.fences > 0 && touched == slots.end())) {
    return;
  }
  FindingLog& log = execution.cluster.grid.findings;
  if (log.is_new(FindingKind::in_flight, execution.step, execution.step)) {
    log.add(whereabouts(execution.cluster, execution.site()),
            {FindingKind::in_flight,
             touched == slots.end()
                 ? "there is no wgmma.fence before this first wgmma"
                 : fmt::format("there is no wgmma.fence between this wgmma and the earlier use of "
                               "its registers at {}",
                               log.line_in_words(state_of(execution, *touched).touch_step)),
             "run wgmma.fence.sync.aligned before the first wgmma of each group"});
  }
}

void report_touch(const Execution& execution, const RegisterUse& use,
                  const Products::Register& state) {
  FindingLog& log = execution.cluster.grid.findings;
  if (log.is_new(FindingKind::in_flight, execution.step, state.product_step)) {
    const std::string_view name =
        execution.cluster.program.image->module.node(use.node).first_token().text();
    log.add(whereabouts(execution.cluster, execution.site()),
            {FindingKind::in_flight,
             fmt::format("this {} {}, {} of the wgmma at {}, which may still be in flight",
                         use.is_written ? "writes" : "reads", name,
                         state.is_accumulator ? "an accumulator" : "an operand",
                         log.line_in_words(state.product_step)),
             "first run wgmma.commit_group, and then wgmma.wait_group with a count low enough to "
             "wait for that wgmma"});
  }
}

}  // namespace

Epoch start_product(Execution& execution, std::span<const Slot> accumulator,
                    std::span<const Slot> a_registers) {
  Products& products = execution.warp.products;
  check_fence(execution, accumulator);
  check_fence(execution, a_registers);
  ++products.started;
  for (const Slot slot : a_registers) {
    state_of(execution, slot) = {products.started, execution.step, false};
  }
  for (const Slot slot : accumulator) {
    state_of(execution, slot) = {products.started, execution.step, true};
  }
  for (Warp& warp : warpgroup_of(execution)) {
    warp.waiting &= ~warp.waiting_on(Wait::On::warpgroup);
  }
  ++execution.cluster.progress;
  return {product_actor(execution), products.started, 1};
}

void fence_products(Execution& execution) {
  ++execution.warp.products.fences;
  execution.warp.products.is_group_fenced = true;
}

void commit_products(Execution& execution) {
  Products& products = execution.warp.products;
  products.groups.commit(products.started);
  products.is_group_fenced = false;
}

void wait_for_products(Execution& execution, std::uint64_t groups_left) {
  Products& products = execution.warp.products;
  const std::uint32_t last = products.groups.done_with(groups_left);
  if (last <= products.done) {
    return;
  }
  if (std::ranges::any_of(warpgroup_of(execution),
                          [&](const Warp& warp) { return warp.products.started < last; })) {
    execution.wait(execution.lanes, {Wait::On::warpgroup});
    return;
  }
  products.done = last;
  execution.warp.clocks.acquire(all_lanes, Clock({product_actor(execution), last, all_lanes}));
}

void check_product_registers(Execution& execution) {
  const Products& products = execution.warp.products;
  const Step& step = execution.cluster.program.steps[execution.step];
  // Compilers copy accumulators that are in flight, and ptxas coalesces the two registers.
  if (step.is_move && step.registers.size() == 2) {
    const Products::Register source = state_of(execution, step.registers[1].slot);
    if (source.product > products.done) {
      state_of(execution, step.registers[0].slot) = source;
      return;
    }
  }
  for (const RegisterUse& use : step.registers) {
    Products::Register& state = state_of(execution, use.slot);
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
