// TMA cannot describe an empty tensor, so attention to an empty k has a kernel of its own. Each
// thread stores the results of one query, which sees no key.
#include <limits>

#include "attention/kernel.hpp"
#include "attention/signature.hpp"
#include "common/common.hpp"

namespace warpsmith::kernels::attention_sm90 {

void build_without_keys(ptx::Builder& raw, const Variant& variant) {
  constexpr int threads = 128;
  const Expr all_rows = symbol("batch") * symbol("heads") * symbol("queries");
  raw.signature() = arguments_of(variant);
  raw.signature().requirements.push_back({symbol("keys") == 0, "this variant is for an empty k"});
  raw.signature().requirements.push_back({all_rows <= max_size, "the kernel counts in 31 bits"});
  tile::Builder k(raw, threads);
  k.grid(ceil_div(all_rows, threads));
  k.scalar("scale", f32);
  const tile::View out = view_of_declared(k, "out");
  const auto lse = variant.has_lse ? std::optional(view_of_declared(k, "lse")) : std::nullopt;

  const Reg row = k.let(k.block_id() * threads + k.thread(), "row");
  k.if_(row < k.value(u32, all_rows), [&] {
    const Reg query = k.let(row % out.sizes[2], "query");
    const Reg head = k.let(row / out.sizes[2] % out.sizes[1], "head");
    const Reg batch = k.let(row / out.sizes[2] / out.sizes[1], "batch");
    const tile::Shape shape = {1, variant.head_size};
    const tile::Tile zeros = k.registers(variant.dtype, tile::Fragment::dealt(shape, 1, 8));
    tile::assign(k, zeros, [&](int /*value*/) { return cast(zeros.dtype, 0); });
    tile::copy(k, tile::Scope::thread, out[batch][head].tile(shape, query, 0), zeros);
    if (lse) {
      k.store(lse->at({batch, head, query}), -std::numeric_limits<float>::infinity());
    }
  });
}

}  // namespace warpsmith::kernels::attention_sm90
