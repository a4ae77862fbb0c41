// Clears the rows that a grouped GEMM leaves unwritten. Each offset is clamped between the one
// before and M, so the groups cover the rows from 0 up to the greatest offset with no gap.
#include <utility>

#include "common/common.hpp"
#include "gemm/variant.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels::gemms {
namespace {

constexpr int threads = 256;
constexpr int most_blocks = 1024;

Reg greatest_offset(tile::Builder& k, const tile::View& offsets) {
  const Reg greatest = k.let(cast(s32, 0), "greatest");
  k.for_(k.thread(), offsets.sizes[0], threads,
         [&](Reg group) { k.set(greatest, max(greatest, k.load(offsets.at({group})))); });
  return tile::reduce(k, tile::Scope::block, greatest, max);
}

void build(tile::Builder& k, Type dtype) {
  const tile::View c = k.tensor({"c",
                                 Direction::inout,
                                 dtype,
                                 {symbol("M"), symbol("N")},
                                 {stride_of("c", "M"), stride_of("c", "N")}});
  const tile::View offsets = k.input("offsets", s32, {symbol("B")});
  const Expr blocks = select(symbol("N") > 0, min(symbol("M"), most_blocks), 0);
  const Expr step = k.value(u32, blocks);
  k.grid(blocks);

  const Reg first = k.let(cast(u32, greatest_offset(k, offsets)) + k.block_id(), "first");
  k.for_(first, c.sizes[0], step, [&](Reg row) {
    k.for_(k.thread(), c.sizes[1], threads,
           [&](Reg column) { k.store(c.at({row, column}), cast(dtype, 0.0)); });
  });
}

}  // namespace

Plan with_unused_rows_cleared(Plan grouped, const DeviceInfo& device, Type dtype) {
  grouped.variant += "+zero_unused_rows";
  grouped.build = [multiply = std::move(grouped.build), target = device.target, dtype] {
    const auto clear = [dtype](tile::Builder& k) {
      build(k, dtype);
    };
    return in_sequence("grouped_gemm",
                       {{multiply()}, {tile::build("zero_unused_rows", target, threads, clear)}});
  };
  return grouped;
}

}  // namespace warpsmith::kernels::gemms
