// The counter arithmetic that every builder's `for_` shares.
#pragma once

#include "warpsmith/support/expr.hpp"

namespace warpsmith {

/// A counter that goes from `first` toward `end`, and never wraps around. Invalid bounds or an
/// invalid step show up as a `Mistake` in one of the returned expressions.
class Loop {
 public:
  Loop(const Expr& first, const Expr& end, const Expr& step);

  /// The initial value, in the counter's type.
  Expr first() const;
  Expr goes_on(Reg counter) const;
  Expr next(Reg counter) const;

 private:
  Expr next_up(const Expr& counter) const;
  Expr next_down(const Expr& counter) const;

  Type type_;
  Expr first_;
  Expr end_;
  Expr counts_down_;
  Expr step_;  ///< For an unsigned counter, its magnitude.
};

}  // namespace warpsmith
