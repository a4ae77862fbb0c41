#include "attention/decode/partial.hpp"

#include <numbers>

#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels::decoding {

Partial::Partial(tile::Builder& k)
    : totals(k.regs(f32, 2, "totals")), values(k.regs(f32, columns, "values")) {
  k.set(peak(), -largest_float);
  k.set(sum(), 0.0);
  for (const Reg value : values) {
    k.set(value, 0.0);
  }
}

TensorSpec split_records(const Variant& variant, Direction direction, const Expr& splits) {
  return {.name = "records",
          .direction = direction,
          .dtype = f32,
          .shape = {all_rows(), splits, record_floats(variant)},
          .alignment = row_alignment,
          .is_partly_written = direction == Direction::output};
}

TensorSpec split_counts(Direction direction) {
  return {"split_counts", direction, u32, {symbol("batch")}};
}

Partials::Partials(tile::Builder& k, const Variant& variant)
    : k(k), variant_(variant), scale_(split_scale(k.ptx(), k.ptx().load_param(f32, "scale"))) {}

Partial Partials::load(const tile::Pointer& record, const Expr& condition) const {
  const Partial partial(k);
  k.load(partial.values, record + first_column(), condition);
  k.load(partial.totals, record + variant_.head_size, condition);
  return partial;
}

void Partials::store(const tile::Pointer& record, const Partial& partial) const {
  k.store(record + first_column(), partial.values);
  k.store(record + variant_.head_size, partial.totals, first_column() == 0);
}

void Partials::merge(const Partial& total, const std::vector<Partial>& others) const {
  const Reg peak = k.let(total.peak(), "peak");
  for (const Partial& other : others) {
    k.set(peak, max(peak, other.peak()));
  }
  const auto weight_of = [&](const Partial& partial) {
    return k.let(math::exp2((partial.peak() - peak) * scale_.slope), "weight");
  };
  const Reg own_weight = weight_of(total);
  k.set(total.peak(), peak);
  k.set(total.sum(), total.sum() * own_weight);
  for (const Reg value : total.values) {
    k.set(value, value * own_weight);
  }
  for (const Partial& other : others) {
    const Reg weight = weight_of(other);
    k.set(total.sum(), math::fma(other.sum(), weight, total.sum()));
    for (int i = 0; i < Partial::columns; ++i) {
      k.set(total.values[i], math::fma(other.values[i], weight, total.values[i]));
    }
  }
}

Partial Partials::merge(const tile::Pointer& first, int count, int step) const {
  const Partial total = load(first);
  std::vector<Partial> others;
  for (int i = 1; i < count; ++i) {
    others.push_back(load(first + i * step * record_floats(variant_)));
  }
  merge(total, others);
  return total;
}

void Partials::declare_results() {
  out_ = k.tensor(
      rows_of_heads("out", Direction::output, variant_.dtype,
                    {symbol("batch"), symbol("heads"), symbol("queries"), variant_.head_size}));
  if (variant_.has_lse) {
    lse_ = k.tensor(lse_tensor());
  }
}

void Partials::finish(Reg row, const Partial& total) const {
  const Expr& heads = out_->sizes[1];
  const Expr& queries = out_->sizes[2];
  const Reg flat_head = k.let(row / queries);
  const Reg query = k.let(row - flat_head * queries, "query");
  const Reg batch = k.let(flat_head / heads, "batch");
  const Reg head = k.let(flat_head - batch * heads, "head");

  const Reg normalizer = k.let(normalizer_of(total.sum()), "normalizer");
  const tile::Tile rounded = k.registers(
      variant_.dtype, tile::Fragment::dealt({1, Partial::columns}, 1, Partial::columns));
  tile::assign(k, rounded,
               [&](int i) { return cast(rounded.dtype, total.values[i] * normalizer); });
  k.store(out_->at({batch, head, query, first_column()}), rounded.regs);
  if (lse_) {
    const Reg lse = k.let(math::fma(total.peak(), scale_.slope * std::numbers::ln2,
                                    math::log2(total.sum()) * std::numbers::ln2));
    k.store(lse_->at({batch, head, query}), Regs(lse, 1), first_column() == 0);
  }
}

}  // namespace warpsmith::kernels::decoding
