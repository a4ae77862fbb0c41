// tcgen05.mma. Each quarter of each block computes the part of D that lies in its own lanes, and
// takes from those lanes whatever else it needs of tensor memory.
#include <algorithm>
#include <bitset>
#include <cmath>

#include <fmt/core.h>

#include "interp/ptx/lanes.hpp"
#include "interp/ptx/tcgen05/decoders.hpp"
#include "interp/ptx/tcgen05/instruction_descriptor.hpp"
#include "interp/ptx/tcgen05/issue.hpp"

namespace warpsmith::interp {
namespace {

struct MmaOperands {
  MmaForm form;
  AddressOperand d = {};
  Slot a_descriptor = Slot::zero;
  AddressOperand a_cells = {};
  Slot b_descriptor = Slot::zero;
  Slot descriptor = Slot::zero;
  AddressOperand a_scales = {};
  AddressOperand b_scales = {};
  std::vector<Slot> disabled_lanes = {};  // A mask for each quarter of each block, or none.
  Predicate accumulates = {};
  double weight = 1;  // Of the accumulator's earlier value.
};

// A as M x K or B as K x N, or a part of one, and which of its lines are undefined.
struct Factor {
  void spoil(unsigned line, const std::shared_ptr<const Access>& why) {
    spoiled.set(line);
    cause = cause != nullptr ? cause : why;
  }

  Matrix values;
  std::bitset<256> spoiled = {};
  std::shared_ptr<const Access> cause = {};
};

// The part of a block's rows of D that one quarter holds.
struct Share {
  unsigned first_row;
  unsigned rows;
  unsigned first_column;
  unsigned columns;
  Region cells;
};

class TensorProduct {
 public:
  TensorProduct(Execution& execution, unsigned lane, const MmaOperands& operands)
      : cluster_(execution.cluster),
        operands_(operands),
        form_(operands.form),
        issue_(execution, lane, TensorOperation::mma, form_.blocks),
        shape_(read_instruction_descriptor(cluster_, issue_.site(), form_,
                                           issue_.word(operands.descriptor))),
        d_(issue_.address(operands.d)),
        block_rows_(shape_.m / form_.blocks) {}

  void run() const {
    check_lanes();
    const Descriptor of_b = issue_.descriptor(operands_.b_descriptor, shape_.b);
    const std::optional<Descriptor> of_a =
        form_.is_a_shared ? std::optional(issue_.descriptor(operands_.a_descriptor, shape_.a))
                          : std::nullopt;
    const Factor b = read_b(of_b);
    for (std::uint32_t rank = issue_.first_rank; rank < issue_.end_rank; ++rank) {
      check_layouts(issue_.execution, cluster_.blocks[rank], of_a, block_rows_, of_b,
                    shape_.n / form_.blocks);
      for (unsigned quarter = 0; quarter < quarter_count; ++quarter) {
        run_share(share_of(rank, quarter), of_a, b);
      }
    }
  }

 private:
  // With 64 rows, a single block uses half of each quarter's lanes. In every other case with fewer
  // than 128 rows, the rows repeat along the lanes, each time with further columns.
  bool uses_half() const { return shape_.m == 64 && !form_.is_weight_stationary; }

  Share share_of(std::uint32_t rank, unsigned quarter) const {
    const unsigned rows = uses_half() ? warp_size / 2 : warp_size;
    const unsigned columns = shape_.n * block_rows_ / (quarter_count * rows);
    return {quarter * rows % block_rows_,
            rows,
            quarter * rows / block_rows_ * columns,
            columns,
            {rank, quarter, lane_range(d_.lane % warp_size, rows), d_.column, columns}};
  }

  void check_lanes() const {
    const unsigned lane = d_.lane % (quarter_count * warp_size);
    const unsigned a_lane =
        form_.is_a_shared ? lane
                          : issue_.address(operands_.a_cells).lane % (quarter_count * warp_size);
    if (lane != 0 && (lane != 16 || !uses_half())) {
      stop(cluster_, issue_.site(),
           {FindingKind::misaligned,
            fmt::format("the accumulator starts at lane {} of tensor memory, but must start at "
                        "lane 0{}",
                        d_.lane, uses_half() ? " or 16" : ""),
            "keep the lane in the address's high 16 bits, and add columns to its low 16 bits"});
    }
    if (a_lane != lane) {
      stop(cluster_, issue_.site(),
           {FindingKind::misaligned,
            fmt::format("A starts at lane {} of tensor memory, but the accumulator at lane {}",
                        a_lane, lane),
            "start both at the same lane"});
    }
  }

  Factor read_shared(std::uint32_t rank, const Descriptor& descriptor, unsigned first_line,
                     unsigned lines) const {
    const std::vector<std::uint32_t> units = descriptor.units(first_line, lines);
    std::vector<Access> flawed;
    Factor factor = {descriptor.format.decode(issue_.read_shared(rank, units, flawed), units)};
    if (!flawed.empty()) {
      factor.cause = std::make_shared<const Access>(flawed.front());
      descriptor.format.for_each_flawed_line(units, flawed,
                                             [&](unsigned line) { factor.spoiled.set(line); });
    }
    return factor;
  }

  // Each block of a pair holds half of B's columns, and both use all of them.
  Factor read_b(const Descriptor& descriptor) const {
    const unsigned columns = shape_.n / form_.blocks;
    Factor whole = {Matrix(shape_.b.depth(), shape_.n)};
    for (unsigned block = 0; block < form_.blocks; ++block) {
      const Factor half = read_shared(issue_.first_rank + block, descriptor, 0, columns);
      for (unsigned k = 0; k < half.values.rows; ++k) {
        std::ranges::copy(half.values.line(k), &whole.values.at(k, block * columns));
      }
      whole.spoiled |= half.spoiled << (block * columns);
      whole.cause = whole.cause != nullptr ? whole.cause : half.cause;
    }
    return whole;
  }

  Factor read_a_from_cells(const Share& share) const {
    Region region = share.cells;
    region.column = issue_.address(operands_.a_cells).column;
    region.columns = line_bytes / 4;
    const TensorAccess access = issue_.access(Use::read, region);
    Quarter& quarter = access_cells(cluster_, access);
    const CellRows cells = quarter.cells_at(first_lane(region.lanes), region.column);
    const Spoiled spoiled = quarter.spoiled_in(access);
    Factor a = {Matrix(share.rows, shape_.a.depth()), spoiled.lanes >> first_lane(region.lanes),
                spoiled.cause};
    const unsigned width = 8 * line_bytes / shape_.a.depth();
    const unsigned shift = shape_.a.is_padded ? shift_in_byte(bits_of(shape_.a.element)) : 0;
    for (unsigned row = 0; row < share.rows; ++row) {
      for (unsigned k = 0; k < a.values.columns; ++k) {
        a.values.at(row, k) =
            decode(shape_.a.element, cells.at(row, k * width / 32) >> (k * width % 32 + shift));
      }
    }
    return a;
  }

  // The scales of line i are bytes of the cell in lane i % 32 and column i / 32. Each quarter has
  // its own copy, in which A's lines count from the block's first, and B's from the quarter's.
  void apply_scales(const Share& share, Side side, Factor& factor) const {
    const bool is_a = side == Side::a;
    const unsigned lines = is_a ? share.rows : share.columns;
    const unsigned first_byte = is_a ? shape_.a_scale_byte : shape_.b_scale_byte;
    const unsigned run = shape_.a.depth() / form_.scales;
    Region region = share.cells;
    region.column = issue_.address(is_a ? operands_.a_scales : operands_.b_scales).column +
                    (is_a ? share.first_row / warp_size : 0);
    region.columns = (lines - 1) / warp_size + 1;
    const TensorAccess access = issue_.access(Use::read, region);
    Quarter& quarter = access_cells(cluster_, access);
    for (unsigned line = 0; line < lines; ++line) {
      const unsigned column = region.column + line / warp_size;
      if (const Spoiled spoiled = quarter.spoiled_in(access, column);
          (spoiled.lanes & lane_bit(line % warp_size)) != 0) {
        factor.spoil(line, spoiled.cause);
      }
      const std::uint32_t cell = *quarter.cells_at(line % warp_size, column).first;
      for (unsigned i = 0; i < form_.scales; ++i) {
        const double scale = decode(shape_.scale, cell >> (8 * (first_byte + i)));
        for (unsigned k = i * run; k < (i + 1) * run; ++k) {
          (is_a ? factor.values.at(line, k) : factor.values.at(k, line)) *= scale;
        }
      }
    }
  }

  void run_share(const Share& share, const std::optional<Descriptor>& of_a,
                 const Factor& whole_b) const {
    Factor a = of_a ? read_shared(share.cells.rank, *of_a, share.first_row, share.rows)
                    : read_a_from_cells(share);
    Factor b = {whole_b.values.columns_from(share.first_column, share.columns),
                whole_b.spoiled >> share.first_column, whole_b.cause};
    if (form_.scales != 0) {
      apply_scales(share, Side::a, a);
      apply_scales(share, Side::b, b);
    }
    accumulate(share, a, b);
  }

  LaneMask disabled_lanes(const Region& region) const {
    const unsigned index = (region.rank - issue_.first_rank) * quarter_count + region.quarter;
    return operands_.disabled_lanes.empty()
               ? 0
               : issue_.word(operands_.disabled_lanes[index]) & region.lanes;
  }

  void accumulate(const Share& share, const Factor& a, const Factor& b) const {
    const bool adds = is_true(issue_.word(operands_.accumulates.slot), operands_.accumulates);
    const unsigned lane = first_lane(share.cells.lanes);
    const LaneMask disabled = disabled_lanes(share.cells);
    TensorAccess access = issue_.access(Use::write, share.cells);
    access.region.lanes &= ~disabled;
    access.accumulator = {lane, d_.column, shape_.m, shape_.n};
    Quarter& quarter = access_cells(cluster_, access);

    std::map<unsigned, std::vector<std::uint32_t>> kept;
    for_each_lane(disabled, [&](unsigned other) {
      const std::uint32_t* cells = quarter.cells_at(other, d_.column).first;
      kept[other].assign(cells, cells + share.columns);
    });
    multiply_add(shape_.arithmetic, cluster_.grid.options.tensor_core_rounding, a.values, b.values,
                 adds ? operands_.weight : 0, quarter.cells_at(lane, d_.column));
    for (const auto& [other, cells] : kept) {
      std::ranges::copy(cells, quarter.cells_at(other, d_.column).first);
    }

    const Spoiled rows = {static_cast<LaneMask>(a.spoiled.to_ulong() << lane), a.cause};
    for (unsigned i = 0; i < share.columns; ++i) {
      const Spoiled before = adds ? quarter.spoiled_in(access, d_.column + i) : Spoiled();
      const Spoiled product = b.spoiled[i] ? Spoiled{all_lanes, b.cause} : rows;
      quarter.note_write(d_.column + i, access.region.lanes, before.joined(product));
    }
  }

  Cluster& cluster_;
  const MmaOperands& operands_;
  const MmaForm& form_;
  Issue issue_;
  InstructionDescriptor shape_;
  TensorAddress d_;
  unsigned block_rows_;
};

unsigned take_scale_count(Decoder& in, std::string_view kind) {
  in.require_any({"block_scale"});
  in.take_any({"scale_vec::1X", "scale_vec::2X", "block32"});
  if (kind == "kind::mxf8f6f4") {
    return 1;
  }
  return in.take_any({"scale_vec::4X", "block16"}).empty() ? 2 : 4;
}

MmaForm take_mma_form(Decoder& in) {
  if (in.has("sp") || in.has("decompress::lut::b")) {
    in.unsupported();
  }
  MmaForm form = {in.require_any({"kind::f16", "kind::tf32", "kind::f8f6f4", "kind::i8",
                                  "kind::mxf8f6f4", "kind::mxf4", "kind::mxf4nvf4"}),
                  take_cta_group(in), in.take("ws")};
  form.scales = form.kind.starts_with("kind::mx") ? take_scale_count(in, form.kind) : 0;
  // A collector only permits the tensor core to keep an operand, which it may still read again.
  in.take_if([](std::string_view word) {
    return word.starts_with("collector::") && !word.starts_with("collector::b::");
  });
  return form;
}

}  // namespace

Action decode_tensor_mma(Decoder& in) {
  MmaOperands operands = {take_mma_form(in), take_tensor_address(in)};
  MmaForm& form = operands.form;
  form.is_a_shared = !in.next_is(ptx::Kind::address);
  if (form.is_a_shared) {
    operands.a_descriptor = in.source(b64);
  } else {
    operands.a_cells = take_tensor_address(in);
  }
  operands.b_descriptor = in.source(b64);
  operands.descriptor = in.source(b32);
  if (form.scales != 0) {
    operands.a_scales = take_tensor_address(in);
    operands.b_scales = take_tensor_address(in);
  } else if (in.next_vector_size() != 0) {
    operands.disabled_lanes = in.sources(b32, quarter_count * form.blocks);
  }
  operands.accumulates = in.predicate();
  if (in.has_operand() && form.is_weight_stationary) {
    in.unsupported("a mask of zero columns");
  }
  operands.weight = in.has_operand() ? std::ldexp(1.0, -static_cast<int>(in.literal())) : 1;
  return [operands](Execution& execution) {
    for_each_lane(execution.lanes,
                  [&](unsigned lane) { TensorProduct(execution, lane, operands).run(); });
  };
}

}  // namespace warpsmith::interp
