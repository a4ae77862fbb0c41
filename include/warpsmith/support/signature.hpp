#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "warpsmith/support/expr.hpp"
#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith {

/// What a kernel does with a tensor: it reads it, it writes all of it, or it changes it in place.
enum class Direction : std::uint8_t { input, output, inout };

/// "input", "output" or "inout".
std::string_view to_string(Direction direction);

/// A tensor that the caller passes. A size or stride that is just a `symbol` gives that symbol its
/// value. Any other expression must equal the tensor's actual size or stride.
struct TensorSpec {
  std::string name;
  Direction direction = Direction::input;
  Type dtype = f32;
  std::vector<Expr> shape = {};
  std::vector<Expr> strides = {};  ///< In elements. Empty means packed, last dimension innermost.
  int alignment = 0;               ///< In bytes, of the address. 0 means the element's size.
  /// The inputs that this tensor may alias exactly, so that the kernel works in place. Apart from
  /// these, a written tensor must not overlap any other tensor.
  std::vector<std::string> may_be = {};
  /// Whether an output may keep some of its old elements. Otherwise the CPU device reports that.
  bool is_partly_written = false;
};

/// A number that the caller passes. An integer binds the symbol of the same name.
struct ScalarSpec {
  std::string name;
  Type type = f32;
};

/// A condition on the symbols, and the reason to report if a launch violates it.
struct Requirement {
  Expr condition;
  std::string reason;
  Expr unless = 0;  ///< If this is true, the condition is not required.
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
  bool is_transposed = false;  ///< Whether the map swaps the last two dimensions.
};

/// One field of a struct.
struct Field {
  std::uint32_t offset;
  std::variant<Pointer, Scalar, Value> source;
};

/// A struct that is passed by value. The bytes between its fields are 0.
struct Fields {
  std::vector<Field> fields;
  std::uint32_t size;
};

}  // namespace pass

using ParameterSource =
    std::variant<pass::Pointer, pass::Scalar, pass::Value, pass::Map, pass::Fields>;

/// What a builder is told about a parameter that it declares. The parameter receives one of these:
///
///   Expr           the value of this expression of symbols, which the host computes at each launch
///   pass::Value    the same in another type of the parameter's size, such as s64 for a u64
///   TensorSpec     the address of this tensor, which is added to the signature
///   ScalarSpec     this number from the caller, which is added to the signature
///   pass::Pointer  the address of a tensor that the signature has already
using ParameterValue = std::variant<Expr, pass::Value, TensorSpec, ScalarSpec, pass::Pointer>;

/// What one field of a struct parameter receives.
struct FieldValue {
  std::string path;
  ParameterValue value;
};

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

/// One launch of a sequence. It takes the sequence's scalars by name. This is a template only so
/// that `Program` can hold a vector of launches while it is still an incomplete type.
template <class ProgramType>
struct LaunchOf {
  ProgramType program;
  /// The sequence's name for each of the program's tensors. By default the names are the same.
  std::vector<std::string> tensors = {};
};

/// A kernel's code, and how to call it.
///
/// A program from `in_sequence` has several launches, and no text of its own. Its signature has
/// only the tensors and the scalars that the caller passes.
struct Program {
  std::string text;
  std::string entry;
  Signature signature;

  std::vector<LaunchOf<Program>> launches = {};
  /// Packed tensors that only the launches see. If there are any, the caller passes one more tensor
  /// after the signature's: a u8 workspace, in which each starts at a multiple of 16 bytes.
  std::vector<TensorSpec> scratch = {};
};

using ProgramLaunch = LaunchOf<Program>;

/// Joins kernels into one program that launches them in order. Tensors, scalars and symbols with
/// the same name are shared by all launches. The caller passes those that are not `scratch`, in the
/// order in which the launches first use them.
Program in_sequence(std::string name, std::vector<ProgramLaunch> launches,
                    std::vector<TensorSpec> scratch = {});

/// A symbol for the number of this kernel's clusters that the device can run at once. A persistent
/// kernel sizes its grid with it.
Expr resident_clusters();

}  // namespace warpsmith
