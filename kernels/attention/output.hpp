// How a consumer warpgroup stores its 64 queries' results.
#pragma once

#include <optional>
#include <string>

#include "attention/schedule.hpp"
#include "warpsmith/tile/hopper.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// Declares the parameters for ordinary accesses to a tensor that the signature has already.
tile::View view_of_declared(tile::Builder& k, const std::string& name);

struct Outputs {
  tile::TmaStore out;
  /// TMA clips a store only at the tensor's edge, so the last rows of a packed sequence take
  /// ordinary stores.
  std::optional<tile::View> packed_out;
  std::optional<tile::View> lse;
};

Outputs declare_outputs(tile::Builder& k, const Variant& variant);

class OutputWriter {
 public:
  OutputWriter(tile::Builder& k, const Variant& variant, const Outputs& outputs);

  void store(const Tile& tile, const tile::TmaStore::Writer::Values& values) const;
  /// `of_row` gives the value for each of the thread's two rows.
  void store_lse(const Tile& tile, const std::function<Expr(int)>& of_row) const;
  void finish() const { writer_.finish(); }

 private:
  Expr first_row_of_warp(const Tile& tile) const;
  void store_last_rows(const Tile& tile, const tile::TmaStore::Writer::Values& values) const;

  tile::Builder& k;
  const Variant& variant_;
  const Outputs& outputs_;
  tile::TmaStore::Writer writer_;
};

}  // namespace warpsmith::kernels::attention_sm90
