// wgmma. Each warp computes its own 16 rows, and the warpgroup decodes B once.
#include <algorithm>

#include <fmt/core.h>

#include "interp/ptx/matrix/descriptor.hpp"
#include "interp/ptx/matrix/matrix_operands.hpp"
#include "interp/ptx/matrix/products.hpp"
#include "interp/ptx/matrix/undefined_products.hpp"

namespace warpsmith::interp {

/// What the first warp of a warpgroup to start a product finds out for all four.
struct SharedOperands {
  std::uint32_t product;
  std::uint32_t step;
  std::array<std::uint64_t, 2> descriptors;
  std::vector<std::uint32_t> b_units;
  std::optional<Matrix> b = {};
  int warps = 0;  ///< The others that have used it.
};

namespace {

constexpr unsigned warp_rows = 16;

// A or B, in shared memory.
struct SharedOperand {
  OperandFormat format;
  Slot descriptor = Slot::zero;

  std::uint64_t descriptor_bits(Execution& execution) const {
    const Row& bits = execution.row(descriptor);
    const LaneMask others = lanes_with(all_lanes, [&](unsigned i) { return bits[i] != bits[0]; });
    if (others != 0) {
      report_difference(execution, others, bits[0], "lane 0");
    }
    return bits[0];
  }

  void report_difference(Execution& execution, LaneMask lanes, std::uint64_t other,
                         std::string_view whose) const {
    report(execution.cluster, {FindingKind::layout, execution.site_of(lanes)},
           [&]() -> Explanation {
             return {fmt::format("the descriptor of {} is {:#x} in this thread, but {:#x} in {}",
                                 format.side == Side::a ? 'A' : 'B',
                                 execution.row(descriptor)[first_lane(lanes)], other, whose),
                     "give every thread of the warpgroup the same descriptor; the instruction "
                     "finds each warp's rows itself"};
           });
  }

  // Checks the warp's read, and returns the block's memory.
  const std::byte* read(Execution& execution, Epoch epoch, std::span<const std::uint32_t> units,
                        UndefinedLines& undefined, std::vector<Access>& flawed) const {
    const std::size_t known = flawed.size();
    const std::byte* memory = execution.cluster.read_units({.site = execution.site(),
                                                            .space = Space::shared,
                                                            .size = unit_bytes,
                                                            .path = Path::async_proxy,
                                                            .epoch = epoch,
                                                            .flawed = &flawed},
                                                           execution.warp.block, units);
    if (flawed.size() == known) {
      return memory;
    }
    const Undefined cause = values_of(execution).from_memory(execution, flawed, all_lanes);
    format.for_each_flawed_line(units, std::span(flawed).subspan(known),
                                [&](unsigned line) { undefined.add(format.side, line, cause); });
    return memory;
  }
};

struct Wgmma {
  Arithmetic arithmetic;
  Fragment d;
  Fragment a_in_registers = {};
  SharedOperand a = {};
  SharedOperand b = {};
  Predicate accumulates = {};

  bool is_a_shared() const { return a_in_registers.registers.empty(); }

  void operator()(Execution& execution) const {
    if (!gather_whole_warp(execution)) {
      return;
    }
    Warp& warp = execution.warp;
    const Epoch epoch = start_product(execution, d.registers, a_in_registers.registers);
    const std::shared_ptr<SharedOperands> shared = operands_of_group(execution, epoch.time);
    UndefinedLines undefined;
    std::vector<Access> flawed;
    const Matrix left = read_a(execution, epoch, undefined, flawed);
    const std::byte* memory = b.read(execution, epoch, shared->b_units, undefined, flawed);
    if (!shared->b) {
      shared->b = b.format.decode(memory, shared->b_units);
    }
    const Fragment* c = warp.lanes_where(accumulates) != 0 ? &d : nullptr;
    undefined.spread(execution, d, c);
    multiply_add(arithmetic, execution.cluster.grid.options.tensor_core_rounding, left, *shared->b,
                 warp, c, d);
  }

  Matrix read_a(Execution& execution, Epoch epoch, UndefinedLines& undefined,
                std::vector<Access>& flawed) const {
    if (!is_a_shared()) {
      undefined.add(Side::a, a_in_registers, values_of(execution));
      return a_in_registers.read(execution.warp);
    }
    const std::vector<std::uint32_t> units =
        Descriptor(execution.row(a.descriptor)[0], a.format)
            .units(execution.warp.index % 4 * warp_rows, warp_rows);
    return a.format.decode(a.read(execution, epoch, units, undefined, flawed), units);
  }

  std::shared_ptr<SharedOperands> first_look(Execution& execution, std::uint32_t product,
                                             std::array<std::uint64_t, 2> bits) const {
    const Descriptor of_b(bits[1], b.format);
    const auto of_a = is_a_shared() ? std::optional(Descriptor(bits[0], a.format)) : std::nullopt;
    check_layouts(execution, execution.block(), of_a, 4 * warp_rows, of_b, d.columns);
    return std::make_shared<SharedOperands>(
        SharedOperands{product, execution.step, bits, of_b.units(0, d.columns)});
  }

  std::shared_ptr<SharedOperands> operands_of_group(Execution& execution,
                                                    std::uint32_t product) const {
    constexpr std::size_t most_kept = 64;
    const std::array bits = {a.descriptor_bits(execution), b.descriptor_bits(execution)};
    auto& open = state_of(execution.block()).operands[execution.warp.index / 4];
    const auto found =
        std::ranges::find(open, product, [](const auto& entry) { return entry->product; });
    if (found == open.end()) {
      if (open.size() == most_kept) {
        open.pop_front();
      }
      return open.emplace_back(first_look(execution, product, bits));
    }
    const bool is_last = ++(*found)->warps == 3;
    const std::shared_ptr<SharedOperands> shared = is_last ? std::move(*found) : *found;
    if (is_last) {
      open.erase(found);
    }
    if (shared->descriptors != bits) {
      const std::size_t side = shared->descriptors[0] != bits[0] ? 0 : 1;
      (side == 0 ? a : b)
          .report_difference(execution, all_lanes, shared->descriptors.at(side), "another warp");
    }
    const bool is_same = shared->descriptors == bits && shared->step == execution.step;
    return is_same ? shared : first_look(execution, product, bits);
  }
};

Action decode_product(Decoder& in) {
  const Shape shape = take_shape(in);
  const Element d = take_element(in);
  const Element a = take_element(in);
  const Element b = take_element(in);
  if (in.has("sp") || shape.m != 64 || shape.k * bits_of(a) != 8 * line_bytes ||
      bits_of(a) != bits_of(b)) {
    in.unsupported();
  }
  Wgmma wgmma = {take_arithmetic(in, d, a, b),
                 take_fragment(in, {d, warp_rows, shape.n, true}, true)};
  const bool is_a_shared = in.next_vector_size() == 0;
  if (is_a_shared) {
    wgmma.a = {{Side::a, a}, in.source(b64)};
  } else {
    wgmma.a_in_registers = take_fragment(in, {a, warp_rows, shape.k}, false);
  }
  in.facts().flow = Flow::mixes;
  wgmma.b = {{Side::b, b}, in.source(b64)};
  wgmma.accumulates = in.predicate();
  if (d != Element::s32) {
    const bool is_a_negated = in.literal() < 0;
    wgmma.arithmetic.is_negated = is_a_negated != (in.literal() < 0);
  }
  if (bits_of(a) == 16) {
    wgmma.a.format.is_mn_major = is_a_shared && in.literal() != 0;
    wgmma.b.format.is_mn_major = in.literal() != 0;
  }
  return wgmma;
}

Action decode_wgmma(Decoder& in) {
  require_warp_wide(in);
  const std::string_view part =
      in.require_any({"mma_async", "fence", "commit_group", "wait_group"});
  if (part == "mma_async") {
    return decode_product(in);
  }
  const auto left = static_cast<std::size_t>(part == "wait_group" ? in.literal() : 0);
  return [part, left](Execution& execution) {
    if (!gather_whole_warp(execution)) {
      return;
    }
    if (part == "fence") {
      fence_products(execution);
    } else if (part == "commit_group") {
      commit_products(execution);
    } else {
      wait_for_products(execution, left);
    }
  };
}

}  // namespace

void add_wgmma(DecoderTable& table) {
  table["wgmma"] = decode_wgmma;
}

}  // namespace warpsmith::interp
