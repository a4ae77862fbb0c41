// Captures a C++ function of expressions as the expression tree that it builds.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "warpsmith/support/expr.hpp"

namespace warpsmith {

/// Calls the function once, on placeholders, and keeps the tree that it returns. Variables that the
/// function captured may change or be destroyed afterwards.
class TracedFunction {
 public:
  /// If the function's result does not have the type `result`, the error is reported where the
  /// value is used.
  TracedFunction(const std::function<Expr(const std::vector<Expr>&)>& function,
                 const std::vector<Type>& parameters, Type result);

  /// Two functions have equal keys only if they compute the same thing. The key has a few
  /// characters for each operator.
  std::string key() const;

  /// The arguments must have the parameters' types.
  Expr operator()(const std::vector<Expr>& arguments) const;

 private:
  std::vector<Expr> placeholders_;
  Expr result_;
};

}  // namespace warpsmith
