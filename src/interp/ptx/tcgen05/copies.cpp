// tcgen05.cp and tcgen05.shift.
#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "interp/bits.hpp"
#include "interp/ptx/tcgen05/decoders.hpp"
#include "interp/ptx/tcgen05/issue.hpp"

namespace warpsmith::interp {
namespace {

constexpr unsigned unit_columns = unit_bytes / 4;

struct CopyShape {
  std::string_view name;
  std::string_view multicast;
  unsigned rows;
  unsigned units;  // In a row.
  unsigned lanes;  // That it writes in each quarter.
  std::array<unsigned, quarter_count> first_rows;
};

constexpr std::array<CopyShape, 6> copy_shapes = {{
    {"128x256b", "", 128, 2, 32, {0, 32, 64, 96}},
    {"128x128b", "", 128, 1, 32, {0, 32, 64, 96}},
    {"64x128b", "warpx2::02_13", 64, 1, 32, {0, 32, 0, 32}},
    {"64x128b", "warpx2::01_23", 64, 1, 32, {0, 0, 32, 32}},
    {"32x128b", "warpx4", 32, 1, 32, {0, 0, 0, 0}},
    {"4x256b", "", 4, 2, 1, {0, 1, 2, 3}},
}};

void require_lane(const Issue& issue, TensorAddress address, unsigned multiple) {
  if (address.lane % multiple != 0) {
    stop(issue.execution.cluster, issue.site(),
         {FindingKind::misaligned,
          fmt::format("this starts at lane {} of tensor memory, which is not a multiple of {}",
                      address.lane, multiple),
          "keep the lane in the address's high 16 bits, and add columns to its low 16 bits"});
  }
}

// The rows that a copy reads from one block's shared memory.
struct CopiedRows {
  std::vector<std::uint32_t> units;
  const std::byte* memory = nullptr;
  std::vector<Access> flawed = {};
};

struct TensorCopy {
  unsigned blocks;
  const CopyShape* shape;
  unsigned element_bits;  // Narrower elements are widened to a byte each.
  AddressOperand to;
  Slot descriptor;

  void operator()(Execution& execution) const {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const Issue issue(execution, lane, TensorOperation::copy, blocks);
      const TensorAddress start = issue.address(to);
      require_lane(issue, start, shape->lanes);
      for (std::uint32_t rank = issue.first_rank; rank < issue.end_rank; ++rank) {
        const CopiedRows rows = read(issue, rank);
        for (unsigned quarter = 0; quarter < quarter_count; ++quarter) {
          write(issue, rows,
                {rank, quarter, lane_range(start.lane % warp_size, shape->lanes), start.column,
                 shape->units * unit_columns});
        }
      }
    });
  }

  // The source is laid out as a K-major operand, of which a narrow shape takes the left half.
  CopiedRows read(const Issue& issue, std::uint32_t rank) const {
    const std::vector<std::uint32_t> whole = issue.descriptor(descriptor, {}).units(0, shape->rows);
    CopiedRows rows;
    for (std::size_t i = 0; i < whole.size(); i += 2 / shape->units) {
      rows.units.push_back(whole[i]);
    }
    rows.memory = issue.read_shared(rank, rows.units, rows.flawed);
    return rows;
  }

  void write(const Issue& issue, const CopiedRows& rows, const Region& region) const {
    Quarter& quarter = access_cells(issue.execution.cluster, issue.access(Use::write, region));
    for (unsigned unit = 0; unit < shape->units; ++unit) {
      const unsigned column = region.column + unit * unit_columns;
      unsigned row = shape->first_rows.at(region.quarter);
      Spoiled spoiled;
      for_each_lane(region.lanes, [&](unsigned lane) {
        const std::uint32_t address = rows.units[row++ * shape->units + unit];
        std::memcpy(quarter.cells_at(lane, column).first, widened(rows.memory + address).data(),
                    unit_bytes);
        const auto flaw =
            std::ranges::find(rows.flawed, shared_address(region.rank, address), &Access::address);
        if (flaw != rows.flawed.end()) {
          spoiled = spoiled.joined({lane_bit(lane), std::make_shared<const Access>(*flaw)});
        }
      });
      for (unsigned i = 0; i < unit_columns; ++i) {
        quarter.note_write(column + i, region.lanes, spoiled);
      }
    }
  }

  std::array<std::uint8_t, unit_bytes> widened(const std::byte* unit) const {
    std::array<std::uint8_t, unit_bytes> bytes = {};
    for (unsigned i = 0; i < bytes.size(); ++i) {
      const Bits element = packed_element(unit, element_bits, i) & low_bits(element_bits);
      bytes[i] = static_cast<std::uint8_t>(element << shift_in_byte(element_bits));
    }
    return bytes;
  }
};

// Each lane but the last takes the cells of the next one.
void shift_down(const Issue& issue, const Region& region) {
  const TensorAccess access = issue.access(Use::update, region);
  Quarter& quarter = access_cells(issue.execution.cluster, access);
  const CellRows cells = quarter.cells_at(0, region.column);
  for (unsigned lane = 0; lane + 1 < warp_size; ++lane) {
    std::copy_n(&cells.at(lane + 1, 0), region.columns, &cells.at(lane, 0));
  }
  for (unsigned column = region.column; column < region.end(); ++column) {
    const Spoiled before = quarter.spoiled_in(access, column);
    quarter.note_write(column, all_lanes >> 1U, {before.lanes >> 1U, before.cause});
  }
}

}  // namespace

Action decode_tensor_copy(Decoder& in) {
  const auto* shape = std::ranges::find_if(copy_shapes, [&](const CopyShape& candidate) {
    return in.has(candidate.name) && (candidate.multicast.empty() || in.take(candidate.multicast));
  });
  if (shape == copy_shapes.end()) {
    in.unsupported();
  }
  in.take(shape->name);
  const unsigned bits = in.take("b8x16") ? in.require_any({"b4x16_p64", "b6x16_p32"})[1] - '0' : 8;
  return TensorCopy{take_cta_group(in), shape, bits, take_tensor_address(in), in.source(b64)};
}

Action decode_tensor_shift(Decoder& in) {
  in.require_any({"down"});
  return [blocks = take_cta_group(in), address = take_tensor_address(in)](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const Issue issue(execution, lane, TensorOperation::shift, blocks);
      const TensorAddress start = issue.address(address);
      require_lane(issue, start, warp_size);
      for (std::uint32_t rank = issue.first_rank; rank < issue.end_rank; ++rank) {
        shift_down(issue, {rank, start.lane / warp_size % quarter_count, all_lanes, start.column,
                           2 * unit_columns});
      }
    });
  };
}

}  // namespace warpsmith::interp
