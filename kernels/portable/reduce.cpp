#include "warpsmith/kernels/reduce.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

#include "../common.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels {
namespace {

using tile::Scope;

constexpr int threads = 256;
constexpr int run = 8;
constexpr tile::Shape part = {1, run* threads};

Expr combine(Reduction reduction, const Expr& a, const Expr& b) {
  if (reduction == Reduction::sum) {
    return a + b;
  }
  return reduction == Reduction::min ? min(a, b) : max(a, b);
}

// A cast to s32 saturates.
double neutral_for(Reduction reduction) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return std::array{0.0, infinity, -infinity}.at(static_cast<std::size_t>(reduction));
}

void build(tile::Builder& k, Reduction reduction, Type dtype, int alignment) {
  const Type wide = dtype == s32 ? s32 : f32;
  const tile::View x = k.input("x", dtype, {symbol("n")}, alignment);
  const tile::View parts = k.output("parts", wide, {symbol("blocks")});
  k.grid(symbol("blocks"));

  const tile::Fragment fragment = tile::Fragment::dealt(part, threads, 16 / size_of(dtype));
  const tile::Tile totals = k.registers(wide, fragment);
  const tile::CopyOptions padded = {.fill = neutral_for(reduction)};
  tile::assign(k, totals, [&](int) { return cast(wide, cast(f64, padded.fill)); });
  k.for_(k.block_id(), ceil_div(x.sizes[0], part.columns), parts.sizes[0], [&](Reg index) {
    const tile::Tile source = x.tile(part, 0, index);
    const tile::Tile values = k.registers(dtype, fragment);
    k.if_(
        source.is_whole(), [&] { tile::copy(k, Scope::block, values, source.whole()); },
        [&] { tile::copy(k, Scope::block, values, source, padded); });
    tile::map(k, Scope::block, totals, {totals, values},
              [&](const std::vector<Expr>& e) { return combine(reduction, e[0], e[1]); });
  });
  const tile::Tile total =
      tile::reduce(k, Scope::block, totals, tile::Per::tile, std::bind_front(combine, reduction));
  k.if_(k.thread() == 0, [&] { k.store(parts.at({k.block_id()}), total.element(0)); });
}

}  // namespace

Plan plan_reduce(const DeviceInfo& device, Reduction reduction, Type dtype, int alignment) {
  if (dtype != f32 && dtype != f16 && dtype != bf16 && dtype != s32) {
    refuse("reduce",
           fmt::format("the type must be f32, f16, bf16 or s32, but is {}", to_string(dtype)));
  }
  require_alignment("reduce", alignment);
  const int bytes = std::clamp(alignment, size_of(dtype), 16);
  const char* name = std::array{"sum", "min", "max"}.at(static_cast<std::size_t>(reduction));
  return portable_plan(device, "reduce",
                       fmt::format("reduce.{}.{}.{}B", name, to_string(dtype), bytes), threads,
                       [=](tile::Builder& k) { build(k, reduction, dtype, bytes); });
}

void reduce(const Stream& stream, Reduction reduction, const Tensor& x, const Tensor& parts,
            const Tensor& result) {
  if (result.shape.size() != 1 || result.shape[0] != 1 || std::ranges::count(parts.shape, 0) > 0) {
    refuse("reduce", "the result must be a vector of one element, and parts one of at least one");
  }
  const Device& device = stream.device();
  for (const auto& [from, to] : {std::pair(x, parts), std::pair(parts, result)}) {
    device.load(plan_reduce(device.info(), reduction, from.dtype, alignment_of({from})))
        .launch(stream, {from, to});
  }
}

}  // namespace warpsmith::kernels
