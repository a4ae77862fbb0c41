// The results of rows over some of their keys, and how they are merged and finished.
#pragma once

#include <optional>
#include <vector>

#include "attention/decode/variant.hpp"
#include "attention/scores.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::kernels::decoding {

/// One thread's columns of one row. With the weights 2^((score - peak) * slope), it has the sum of
/// the weights, and the weighted sums of the values. Peak and sum stay apart, because their
/// log-sum-exp would lose the sum to rounding beside a huge peak.
struct Partial {
  static constexpr int columns = 4;

  /// Over no keys. A peak is never -inf, so that the difference of two is never NaN.
  explicit Partial(tile::Builder& k);

  Reg peak() const { return totals[0]; }
  Reg sum() const { return totals[1]; }

  Regs totals;
  Regs values;
};

/// In memory, a row's partial result is a record of f32: its values, and then its totals. The
/// padding keeps the records of an accumulator's rows in different banks.
inline int record_floats(const Variant& variant) {
  return variant.head_size + 8;
}

/// The scratch tensors between the two launches: the records of each row and split, and with
/// lengths, the number of splits that each sequence has used.
TensorSpec split_records(const Variant& variant, Direction direction, const Expr& splits);
TensorSpec split_counts(Direction direction);

/// Consecutive threads hold consecutive columns of a row, and form a *team*.
class Partials {
 public:
  /// Declares the parameter `scale`.
  Partials(tile::Builder& k, const Variant& variant);

  const Scale& scale() const { return scale_; }
  int teams() const { return k.threads() / team_threads(); }
  Expr team() const { return k.thread() / team_threads(); }

  /// If the condition is false, the result is over no keys.
  Partial load(const tile::Pointer& record, const Expr& condition = true) const;
  void store(const tile::Pointer& record, const Partial& partial) const;

  /// Adds the others to `total`, in their order.
  void merge(const Partial& total, const std::vector<Partial>& others) const;
  /// Merges `count` records that lie `step` records apart.
  Partial merge(const tile::Pointer& first, int count, int step) const;

  /// Declares the tensors `out` and `lse`, which `finish` needs.
  void declare_results();
  /// Stores the result of a row, given its partial result over all keys. Rows are numbered across
  /// batches, heads and queries.
  void finish(Reg row, const Partial& total) const;

 private:
  int team_threads() const { return variant_.head_size / Partial::columns; }
  Expr first_column() const { return k.thread() % team_threads() * Partial::columns; }

  tile::Builder& k;
  Variant variant_;
  Scale scale_;
  std::optional<tile::View> out_;
  std::optional<tile::View> lse_;
};

}  // namespace warpsmith::kernels::decoding
