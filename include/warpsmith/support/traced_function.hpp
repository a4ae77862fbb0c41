// A C++ function of expressions, known by what it computes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "warpsmith/support/expr.hpp"

namespace warpsmith {

/// Calls the function once, on placeholders, and keeps the tree that it gives. What the function
/// has captured may change or end after that.
class TracedFunction {
 public:
  /// A result that is not of the type `result` is reported where it is used.
  TracedFunction(const std::function<Expr(const std::vector<Expr>&)>& function,
                 const std::vector<Type>& parameters, Type result);

  /// Equal for two functions only if they compute the same. It has a few characters for each
  /// operator.
  std::string key() const;

  /// The arguments have the parameters' types.
  Expr operator()(const std::vector<Expr>& arguments) const;

 private:
  std::vector<Expr> placeholders_;
  Expr result_;
};

}  // namespace warpsmith
