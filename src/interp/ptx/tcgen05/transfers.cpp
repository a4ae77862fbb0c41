// tcgen05.ld and tcgen05.st, which move a warp's registers to and from its quarter of the lanes.
#include <algorithm>

#include <fmt/core.h>

#include "interp/ptx/matrix/matrix_operands.hpp"
#include "interp/ptx/tcgen05/decoders.hpp"
#include "interp/ptx/tcgen05/issue.hpp"
#include "interp/ptx/tcgen05/loads_in_flight.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

struct TransferShape {
  std::string_view name;
  unsigned lanes;
  unsigned registers;  // For `.x1`.
  unsigned columns;    // For `.x1`.
  // The lane and the column of a thread's register.
  Cell (*cell)(unsigned t, unsigned r);
};

// In 16x32bx2, the upper half of the warp also adds the instruction's immediate to its columns.
constexpr std::array<TransferShape, 5> transfer_shapes = {{
    {"32x32b", 32, 1, 1, [](unsigned t, unsigned r) { return Cell{t, r}; }},
    {"16x32bx2", 16, 1, 1, [](unsigned t, unsigned r) { return Cell{t % 16, r}; }},
    {"16x64b", 16, 1, 2,
     [](unsigned t, unsigned r) { return Cell{t / 4 + t % 2 * 8, t / 2 % 2 + 2 * r}; }},
    {"16x128b", 16, 2, 4,
     [](unsigned t, unsigned r) { return Cell{t / 4 + r % 2 * 8, t % 4 + r / 2 * 4}; }},
    {"16x256b", 16, 4, 8,
     [](unsigned t, unsigned r) {
       return Cell{t / 4 + r / 2 % 2 * 8, t % 4 * 2 + r % 2 + r / 4 * 8};
     }},
}};

// The cells of one load or store, once they have been checked.
struct TransferredCells {
  Quarter& quarter;
  TensorAccess access;  // Its region is that of the lower half of the warp.
  CellRows cells;
};

struct Transfer {
  const TransferShape* shape;
  unsigned count;   // The N of `.xN`.
  unsigned spread;  // 2 if a register's halves are in the low halves of two cells, and otherwise 1.
  unsigned split = 0;
  AddressOperand address = {};
  std::vector<Slot> registers = {};

  bool has_split() const { return shape->name == "16x32bx2"; }

  // Relative to the address.
  Cell cell(unsigned thread, unsigned index) const {
    const Cell plain = shape->cell(thread, index);
    return {plain.row, plain.column * spread + thread / 16 * split};
  }

  // A warp reaches its own quarter, whichever the address names. Kernels rely on that.
  Region region_in(Execution& execution) const {
    uniform_word(execution, address.base, "the address");
    const TensorAddress start(address.value(execution, 0));
    const unsigned lane = start.lane % warp_size;
    if (lane + shape->lanes > warp_size) {
      stop(execution.cluster, execution.site(),
           {FindingKind::tensor_memory,
            fmt::format("this accesses {} lanes of tensor memory from lane {} on, but a warp "
                        "reaches only the 32 lanes of its own quarter",
                        shape->lanes, start.lane),
            "start at lane 32 * (warp % 4), or 16 lanes after it for a shape of 16 lanes"});
    }
    return {execution.warp.block, execution.warp.index % quarter_count,
            lane_range(lane, shape->lanes), start.column, count * shape->columns * spread};
  }

  TransferredCells check(Execution& execution, TensorOperation operation, Use use) const {
    const Region region = region_in(execution);
    const TensorAccess access = {operation, execution.site(), start_warp_wide(execution), use,
                                 region};
    Quarter& quarter = access_cells(execution.cluster, access);
    if (split != 0) {
      TensorAccess upper = access;
      upper.region.column += split;
      access_cells(execution.cluster, upper);
    }
    return {quarter, access, quarter.cells_at(first_lane(region.lanes), region.column)};
  }

  void load(Execution& execution) const {
    const TransferredCells from = check(execution, TensorOperation::load, Use::read);
    for (unsigned index = 0; index < registers.size(); ++index) {
      Row& values = execution.row(registers[index]);
      for (unsigned thread = 0; thread < warp_size; ++thread) {
        const auto [lane, column] = cell(thread, index);
        const std::uint32_t* first = &from.cells.at(lane, column);
        values[thread] = spread == 1 ? first[0] : (first[0] & 0xFFFFU) | first[1] << 16U;
      }
    }
    start_tensor_load(execution, from.access.issue, registers);
    values_of(execution).start_load(execution);
    note_undefined(execution, from);
  }

  void note_undefined(Execution& execution, const TransferredCells& from) const {
    const Region& region = from.access.region;
    TensorAccess upper = from.access;
    upper.region.column += split;
    const Spoiled any = from.quarter.spoiled_in(from.access).joined(from.quarter.spoiled_in(upper));
    if (any.lanes == 0) {
      return;
    }
    std::vector<LaneMask> undefined(region.columns + split);
    for (unsigned column = 0; column < undefined.size(); ++column) {
      undefined[column] = from.quarter.spoiled_in(from.access, region.column + column).lanes >>
                          first_lane(region.lanes);
    }
    ValueFlow& flow = values_of(execution);
    const Undefined cause = flow.from_memory(execution, {any.cause.get(), 1}, all_lanes);
    for (unsigned index = 0; index < registers.size(); ++index) {
      // As with a vector that takes in padding, one defined half is enough.
      const LaneMask threads = lanes_with(all_lanes, [&](unsigned thread) {
        const auto [lane, column] = cell(thread, index);
        return (undefined[column] & undefined[column + spread - 1] & lane_bit(lane)) != 0;
      });
      flow.set_undefined(registers[index], all_lanes, cause.in(threads));
    }
  }

  void store(Execution& execution) const {
    const TransferredCells to = check(execution, TensorOperation::store, Use::write);
    for (unsigned index = 0; index < registers.size(); ++index) {
      for (unsigned thread = 0; thread < warp_size; ++thread) {
        const auto [lane, column] = cell(thread, index);
        const std::uint32_t value = execution.word(registers[index], thread);
        to.cells.at(lane, column) = spread == 1 ? value : value & 0xFFFFU;
        if (spread == 2) {
          to.cells.at(lane, column + 1) = value >> 16U;
        }
      }
    }
    const Region& region = to.access.region;
    for (unsigned column = region.column; column < region.end(); ++column) {
      to.quarter.note_write(column, region.lanes);
      to.quarter.note_write(column + split, region.lanes);
    }
  }
};

Transfer take_transfer(Decoder& in, std::string_view packing) {
  require_warp_wide(in);
  in.require_any({"b32"});
  const auto* shape = std::ranges::find_if(
      transfer_shapes, [&](const TransferShape& candidate) { return in.take(candidate.name); });
  if (shape == transfer_shapes.end()) {
    in.unsupported();
  }
  const std::string_view count =
      in.require_any({"x1", "x2", "x4", "x8", "x16", "x32", "x64", "x128"});
  return {shape, parse_number<unsigned>(count.substr(1)).value(), in.take(packing) ? 2U : 1U};
}

void take_place(Decoder& in, Transfer& transfer) {
  transfer.address = take_tensor_address(in);
  transfer.split = transfer.has_split() ? TensorAddress(in.literal()).column : 0;
}

}  // namespace

Action decode_tensor_load(Decoder& in) {
  Transfer transfer = take_transfer(in, "pack::16b");
  transfer.registers = in.destinations(b32, transfer.count * transfer.shape->registers);
  take_place(in, transfer);
  in.facts().flow = Flow::loads;
  return [transfer](Execution& execution) {
    if (gather_whole_warp(execution)) {
      transfer.load(execution);
    }
  };
}

Action decode_tensor_store(Decoder& in) {
  Transfer transfer = take_transfer(in, "unpack::16b");
  take_place(in, transfer);
  transfer.registers = in.sources(b32, transfer.count * transfer.shape->registers);
  return [transfer](Execution& execution) {
    if (gather_whole_warp(execution)) {
      transfer.store(execution);
    }
  };
}

}  // namespace warpsmith::interp
