#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "warpsmith/support/expr.hpp"
#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith {

/// What a kernel does with a tensor: it reads it, it writes all of it, or it changes it in place.
enum class Direction : std::uint8_t { input, output, inout };

/// A tensor that the caller passes. A size or stride that is a lone `symbol` binds that symbol;
/// any other expression must come out equal to the tensor's.
struct TensorSpec {
  std::string name;
  Direction direction = Direction::input;
  Type dtype = f32;
  std::vector<Expr> shape = {};
  std::vector<Expr> strides = {};  ///< In elements. Empty means packed, last dimension innermost.
  int alignment = 0;               ///< Of the first element, in bytes. 0 means the element's size.
  /// The inputs that a written tensor may be, to work in place. It overlaps no other tensor.
  std::vector<std::string> may_be = {};
};

/// A number that the caller passes. An integer binds the symbol of the same name.
struct ScalarSpec {
  std::string name;
  Type type = f32;
};

/// A condition on the symbols, and the reason that a caller who breaks it is told.
struct Requirement {
  Expr condition;
  std::string reason;
  Expr unless = 0;  ///< Where this holds, the condition need not.
};

/// What each of the kernel's parameters receives.
namespace pass {

struct Pointer {
  std::string tensor;
};

struct Scalar {
  std::string scalar;
};

struct Value {
  Type type;
  Expr value;
};

struct Map {
  std::string tensor;
  std::vector<std::uint32_t> box;  ///< In the order of the tensor's shape.
  Swizzle swizzle = Swizzle::none;
  bool is_transposed = false;  ///< Whether the map has the last two dimensions the other way round.
};

}  // namespace pass

using ParameterSource = std::variant<pass::Pointer, pass::Scalar, pass::Value, pass::Map>;

/// Everything needed to call a kernel safely: what the caller passes, what must hold, and how the
/// parameters and the grid follow from it. Sizes are symbols, so a new shape needs no new code.
struct Signature {
  std::vector<TensorSpec> tensors = {};
  std::vector<ScalarSpec> scalars = {};
  std::vector<Requirement> requirements = {};
  std::vector<ParameterSource> parameters = {};

  std::array<Expr, 3> grid = {1, 1, 1};  ///< In blocks. An empty grid launches nothing.
  Dim3 block = {};
  Dim3 cluster = {};
  std::uint32_t shared_bytes = 0;
  bool dependent = false;  ///< See `LaunchConfig::dependent`.
};

/// A kernel's code, and how to call it.
struct Program {
  std::string text;
  std::string entry;
  Signature signature;
};

/// The symbol for how many of this kernel's clusters the device runs at once, which is the grid
/// of a persistent kernel.
Expr resident_clusters();

}  // namespace warpsmith
