#include "gemm/ampere/slice_loader.hpp"

#include <fmt/core.h>

namespace warpsmith::kernels::gemms {
namespace {

constexpr int element_bytes = 2;
constexpr int unit_elements = unit_bytes / element_bytes;
constexpr int slice_k = row_bytes / element_bytes;

// Eight threads take a row of shared memory, so all of them take 32 rows at a time.
constexpr int rows_at_a_time = SliceLoader::threads / 8;

}  // namespace

SliceLoader::SliceLoader(ptx::Builder& k, const Variant& variant, const Corner& tile, Reg columns,
                         Reg depth, bool is_right)
    : k(k),
      is_k_major_((is_right ? variant.b_major : variant.a_major) == Major::k),
      is_in_units_(variant.load == Load::units) {
  const Operand operand = is_right ? variant.right() : variant.left();
  const auto stride = [&](const std::string& dimension, bool is_inner) {
    if (is_inner && is_in_units_) {
      return k.let(cast(s64, element_bytes));
    }
    return k.load_param(s64, fmt::format("{}_stride_{}", operand.name, dimension),
                        stride_of(operand.name, dimension) * element_bytes);
  };
  const Reg base = k.let(cast(s64, k.load_pointer(operand.name)));
  if (variant.batching != Batching::none) {
    k.set(base, base + cast(s64, tile.batch) * stride("B", false));
  }
  const Reg line_stride = stride(operand.lines, !is_k_major_);
  const Reg depth_stride = stride("K", is_k_major_);
  element_stride_ = is_k_major_ ? depth_stride : line_stride;
  slice_stride_ = k.let(depth_stride * slice_k);

  const Reg outer = k.let(ptx::tid.x / 8);
  const Reg inner = k.let(ptx::tid.x % 8 * unit_elements);
  const Reg own_depth = is_k_major_ ? inner : outer;
  const Reg own_line = k.let((is_right ? tile.column : tile.row) + (is_k_major_ ? outer : inner));
  shared_offset_ = k.let(swizzled(ptx::tid.x * unit_bytes, swizzle));
  depth_left_ = k.let(cast(s32, depth - own_depth));

  // The right half of a gated tile comes from a whole output's width further on.
  const bool has_halves = is_right && variant.is_gated();
  for (int i = 0; i < 4; ++i) {
    const int extra = i % 2 * rows_at_a_time;
    const int extra_depth = is_k_major_ ? 0 : extra;
    const Reg line =
        k.let(own_line + ((is_k_major_ ? extra : 0) + (has_halves ? 0 : i / 2 * panel_lines)));
    const Expr true_line = has_halves && i >= 2 ? line + columns : Expr(line);
    units_.at(i) = {k.let(base + cast(s64, true_line) * line_stride +
                          cast(s64, own_depth + extra_depth) * depth_stride),
                    k.let(cast(s32, (is_right ? columns : tile.row_end) - line)), extra_depth};
  }
}

Reg SliceLoader::elements_inside(const Unit& unit) const {
  const Expr inner_left = is_k_major_ ? depth_left_ : unit.lines_left;
  const Expr has_outer = is_k_major_ ? unit.lines_left > 0 : depth_left_ > unit.extra_depth;
  return k.let(select(has_outer, min(max(inner_left, 0), unit_elements), 0));
}

Regs SliceLoader::load_elements(const Unit& unit, Reg count) const {
  const Regs elements = k.regs(b16, unit_elements);
  const Reg address = k.let(unit.address);
  for (int i = 0; i < unit_elements; ++i) {
    k.set(elements[i], 0);
    k.when(count > i) << ptx::ld.global.b16(elements[i], mem(address));
    k.set(address, address + element_stride_);
  }
  return elements;
}

std::vector<Regs> SliceLoader::start(Address<Reg> slice) const {
  const Reg to = k.let(slice.base + shared_offset_);
  std::vector<Regs> elements;
  for (const Unit& unit : units_) {
    const Reg count = elements_inside(unit);
    if (is_in_units_) {
      k << ptx::cp.async.cg.shared.global(mem(to, slice.offset), mem(unit.address), unit_bytes,
                                          k.let(count * element_bytes));
    } else {
      elements.push_back(load_elements(unit, count));
    }
    k.set(unit.address, unit.address + slice_stride_);
    slice.offset += rows_at_a_time * row_bytes;
  }
  k.set(depth_left_, depth_left_ - slice_k);
  return elements;
}

void SliceLoader::finish(const std::vector<Regs>& elements, Address<Reg> slice) const {
  for (const Regs unit : elements) {
    const Regs words = k.regs(b32, unit_elements / 2);
    for (int i = 0; i < words.size(); ++i) {
      k << ptx::mov.b32(words[i], unit.slice(2 * i, 2));
    }
    k << ptx::st.shared.v4.b32(mem(k.let(slice.base + shared_offset_), slice.offset), words);
    slice.offset += rows_at_a_time * row_bytes;
  }
}

}  // namespace warpsmith::kernels::gemms
