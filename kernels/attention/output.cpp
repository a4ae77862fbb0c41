#include "attention/output.hpp"

#include <algorithm>

#include "attention/scores.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

constexpr int warp_queries = 16;

}  // namespace

tile::View view_of_declared(tile::Builder& k, const std::string& name) {
  const TensorSpec& tensor = *std::ranges::find(k.signature().tensors, name, &TensorSpec::name);
  tile::View view = {{k.ptx().load_pointer(name), tensor.dtype}, {}, {}};
  view.run = std::max(tensor.alignment / size_of(tensor.dtype), 1);
  view.may_end_mid_vector = false;
  for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
    view.sizes.push_back(k.value(u32, tensor.shape[d]));
    view.strides.push_back(k.value(s64, tensor.strides[d]));
  }
  return view;
}

Outputs declare_outputs(tile::Builder& k, const Variant& variant) {
  const tile::TmaStore out(k, "out", {warpgroup_queries, variant.head_size},
                           {.buffers = variant.staging_buffers()});
  return {out, variant.is_packed ? std::optional(view_of_declared(k, "out")) : std::nullopt,
          variant.has_lse ? std::optional(view_of_declared(k, "lse")) : std::nullopt};
}

OutputWriter::OutputWriter(tile::Builder& k, const Variant& variant, const Outputs& outputs)
    : k(k), variant_(variant), outputs_(outputs), writer_(outputs.out.writer()) {}

void OutputWriter::store(const Tile& tile, const tile::TmaStore::Writer::Values& values) const {
  const auto by_tma = [&] {
    const Expr first_row = tile.first_query + k.warpgroup() * warpgroup_queries;
    writer_.store(values, {tile.batch, tile.head, first_row, 0});
  };
  const Expr is_whole = first_row_of_warp(tile) + warp_queries <= tile.sequence.query_end;
  k.if_(variant_.is_packed ? is_whole : Expr(true), by_tma, [&] { store_last_rows(tile, values); });
}

void OutputWriter::store_lse(const Tile& tile, const std::function<Expr(int)>& of_row) const {
  const Expr lane = k.thread(tile::Scope::warp);
  for (int row = 0; row < thread_rows; ++row) {
    const Reg query = k.let(first_row_of_warp(tile) + lane / 4 + 8 * row);
    k.store(outputs_.lse->at({tile.batch, tile.head, query}), Regs(k.let(of_row(row)), 1),
            query < tile.sequence.query_end && lane % 4 == 0);
  }
}

Expr OutputWriter::first_row_of_warp(const Tile& tile) const {
  return tile.first_query + k.warp() * warp_queries;
}

void OutputWriter::store_last_rows(const Tile& tile,
                                   const tile::TmaStore::Writer::Values& values) const {
  const tile::Tile rounded =
      k.registers(variant_.dtype, tile::mma_accumulator().repeated({1, variant_.head_size / 8}));
  tile::assign(k, rounded, [&](int value) { return cast(rounded.dtype, values(value)); });
  const Reg first = k.let(first_row_of_warp(tile));
  const Reg count = k.let(max(tile.sequence.query_end, first) - first);
  const tile::View rows = (*outputs_.packed_out)[0][tile.head].slice(0, first, count);
  tile::copy(k, tile::Scope::warp, rows.tile(rounded.shape, 0, 0), rounded);
}

}  // namespace warpsmith::kernels::attention_sm90
