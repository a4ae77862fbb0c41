#include "warpsmith/kernels/reduce.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

#include "common/common.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels {
namespace {

using tile::Scope;

constexpr int run = 8;
constexpr tile::Shape reduce_part = {1, run* portable_threads};
constexpr double infinity = std::numeric_limits<double>::infinity();

Expr combine(Reduction reduction, const Expr& a, const Expr& b) {
  if (reduction == Reduction::sum) {
    return a + b;
  }
  // AMD's min and max ignore only quiet NaNs. A signaling NaN would replace `a`.
  const Expr number = is_float(b.type()) ? select(b <= infinity, cast(f32, b), a) : b;
  return reduction == Reduction::min ? min(a, number) : max(a, number);
}

// A cast to an integer saturates.
double neutral_for(Reduction reduction) {
  return std::array{0.0, infinity, -infinity}.at(static_cast<std::size_t>(reduction));
}

// A 64-bit sum of fewer than 2^31 32-bit values cannot overflow.
Type total_type(Reduction reduction, Type dtype) {
  if (is_float(dtype)) {
    return f32;
  }
  return reduction == Reduction::sum ? s64 : s32;
}

void build_reduce(tile::Builder& k, Reduction reduction, Type dtype, Type out_dtype,
                  int alignment) {
  const Type wide = total_type(reduction, dtype);
  const tile::View x = k.input("x", dtype, {symbol("n")}, alignment);
  const tile::View parts = k.output("parts", out_dtype, {symbol("blocks")});
  k.grid(symbol("blocks"));

  const tile::Fragment fragment =
      tile::Fragment::dealt(reduce_part, portable_threads, 16 / size_of(dtype));
  const tile::Tile totals = k.registers(wide, fragment);
  const tile::CopyOptions padded = {.fill = neutral_for(reduction)};
  tile::assign(k, totals, [&](int) { return cast(wide, cast(f64, padded.fill)); });
  k.for_(k.block_id(), ceil_div(x.sizes[0], reduce_part.columns), parts.sizes[0], [&](Reg index) {
    const tile::Tile source = x.tile(reduce_part, 0, index);
    const tile::Tile values = k.registers(dtype, fragment);
    k.if_(
        source.is_whole(), [&] { tile::copy(k, Scope::block, values, source.whole()); },
        [&] { tile::copy(k, Scope::block, values, source, padded); });
    tile::map(k, Scope::block, totals, {totals, values},
              [&](const std::vector<Expr>& e) { return combine(reduction, e[0], e[1]); });
  });
  const tile::Tile total =
      tile::reduce(k, Scope::block, totals, tile::Per::tile, std::bind_front(combine, reduction));
  k.if_(k.thread() == 0, [&] {
    if (out_dtype != wide) {
      const Expr sum = total.element(0);
      trap_if(k, k.let(cast(s64, cast(s32, sum)) != sum, "sum_overflows_s32"));
    }
    k.store(parts.at({k.block_id()}), cast(out_dtype, total.element(0)));
  });
}

Plan plan_of(const DeviceInfo& device, Reduction reduction, Type dtype, Type out_dtype,
             int alignment) {
  const int bytes = std::clamp(alignment, size_of(dtype), 16);
  const char* name = std::array{"sum", "min", "max"}.at(static_cast<std::size_t>(reduction));
  return portable_plan(
      device, "reduce",
      fmt::format("reduce.{}.{}.{}.{}B", name, to_string(dtype), to_string(out_dtype), bytes),
      portable_threads,
      [=](tile::Builder& k) { build_reduce(k, reduction, dtype, out_dtype, bytes); });
}

Type usual_out_dtype(Type dtype) {
  if (dtype != f32 && dtype != f16 && dtype != bf16 && dtype != s32) {
    refuse("reduce",
           fmt::format("the type must be f32, f16, bf16 or s32, but is {}", to_string(dtype)));
  }
  return dtype == s32 ? s32 : f32;
}

// The aligned s64 elements that lie within a packed s32 vector. There may be none.
Tensor as_s64(Tensor parts) {
  const auto skipped = static_cast<int>(reinterpret_cast<std::uintptr_t>(parts.data) % 8 / 4);
  parts.data = static_cast<std::int32_t*>(parts.data) + skipped;
  parts.dtype = s64;
  parts.shape = {(parts.shape[0] - skipped) / 2};
  return parts;
}

Reduction reduction_of(const KernelCall& call) {
  if (call.has("min") && call.has("max")) {
    refuse("reduce", "it takes the option 'min' or 'max', but not both");
  }
  if (call.has("min")) {
    return Reduction::min;
  }
  return call.has("max") ? Reduction::max : Reduction::sum;
}

// The same kernel runs twice: it reduces x to one partial result per block, and then reduces those.
Plan plan_to_result(const DeviceInfo& device, const KernelCall& call) {
  constexpr int most_parts = 1024;
  const Reduction reduction = reduction_of(call);
  const Type dtype = call.tensors[0].dtype;
  const Type usual = usual_out_dtype(dtype);
  const Type wide = total_type(reduction, dtype);
  const Type out_dtype = call.tensors[1].dtype == wide ? wide : usual;
  Plan first = plan_of(device, reduction, dtype, wide, alignment_of(call.tensors.first(1)));
  Plan second = plan_of(device, reduction, wide, out_dtype, 16);
  std::string variant = first.variant + "+" + second.variant;
  const auto build = [to_parts = std::move(first.build), to_result = std::move(second.build),
                      wide] {
    const Expr parts = min(max(ceil_div(symbol("n"), 2 * reduce_part.columns), 1), most_parts);
    Program both = in_sequence("reduce", {{to_parts()}, {to_result(), {"parts", "result"}}},
                               {{"parts", Direction::output, wide, {parts}}});
    both.signature.tensors.back().shape = {1};
    return both;
  };
  return {std::move(variant), build, std::size_t{most_parts} * size_of(wide)};
}

}  // namespace

Plan plan_reduce(const DeviceInfo& device, Reduction reduction, Type dtype, int alignment) {
  const Type out_dtype = usual_out_dtype(dtype);
  require_alignment("reduce", alignment);
  return plan_of(device, reduction, dtype, out_dtype, alignment);
}

void reduce(const Stream& stream, Reduction reduction, const Tensor& x, const Tensor& parts,
            const Tensor& result) {
  if (result.shape.size() != 1 || result.shape[0] != 1 || parts.shape.size() != 1 ||
      parts.shape[0] < 1 || (parts.shape[0] > 1 && parts.stride(0) != 1)) {
    refuse("reduce",
           "the result must be a vector of one element, and parts a packed one of at least one");
  }
  const Type usual = usual_out_dtype(x.dtype);
  const Type wide = total_type(reduction, x.dtype);
  const Device& device = stream.device();
  // If `to` has neither type, the signature check reports it.
  const auto kernel_for = [&](const Tensor& from, const Tensor& to) {
    return device.load(plan_of(device.info(), reduction, from.dtype,
                               to.dtype == wide ? wide : usual, alignment_of({&from, 1})));
  };
  // A partial sum may overflow s32 even when the total fits.
  const Tensor wide_parts = wide == s64 && parts.dtype == s32 ? as_s64(parts) : parts;
  if (wide_parts.shape[0] == 0) {
    kernel_for(x, result).launch(stream, {x, result});
    return;
  }
  require_apart("reduce", {"result", result}, {{"x", x}, {"parts", parts}});
  kernel_for(x, wide_parts).launch(stream, {x, wide_parts});
  kernel_for(wide_parts, result).launch(stream, {wide_parts, result});
}

KernelDescription describe_reduce() {
  return {
      .name = "reduce",
      .summary =
          "The sum of a vector, or with `min` or `max` its least or greatest element.\n\n"
          "The result has one element: int32 for int32, and otherwise float32.",
      .tensors = {{"x", Direction::input, {symbol("n")}},
                  {"result", Direction::output, {1}, +[](Type x) { return x == s32 ? s32 : f32; }}},
      .options = {{"min"}, {"max"}},
      .takes_workspace = true,
      .plan = plan_to_result,
      .presets = {vector_preset("portable: a vector's sum, in two launches", f32)}};
}

}  // namespace warpsmith::kernels
