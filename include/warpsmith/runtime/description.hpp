// The one description of a kernel: what its caller passes, and how to plan it. The C interface,
// Python, `emit`, `compile`, `bench` and `tune` know a kernel only through this.
// docs/describing.md explains each part.
//
//   const KernelDescription scale = {
//       .name = "scale",
//       .summary = "x * factor.",
//       .tensors = {{"x", Direction::input, {symbol("n")}},
//                   {"y", Direction::output, {symbol("n")}}},
//       .scalars = {{"factor", f32, 2.0}},
//       .plan = [](const DeviceInfo& device, const KernelCall& call) {
//         return plan_scale(device, call.tensors[0].dtype);
//       }};
//   scale.launch(stream, {x, y});
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/runtime/tuning.hpp"

namespace warpsmith {

/// Enough for any slice or transpose of a [batch, tokens, heads, size] tensor.
inline constexpr std::size_t nested_row_dimensions = 3;

/// The arguments of one call. It owns none of them.
struct KernelCall {
  std::span<const Tensor> tensors;
  std::span<const Number> scalars = {};
  std::string_view options = {};  ///< Option names in order, as in "bias+gelu".
  const Tuning* tuning = nullptr;

  bool has(std::string_view option) const;
};

/// The shape and type are used to allocate an output or generate an input. The signature of the
/// chosen variant decides what a launch accepts.
struct TensorDescription {
  std::string name;
  Direction direction = Direction::input;
  /// Expressions of symbols. A size that is just a symbol, in a tensor that the kernel reads, gives
  /// that symbol its value.
  std::vector<Expr> shape = {};
  /// By default the first tensor's type. A function computes the type from the first tensor's.
  std::variant<std::monostate, Type, Type (*)(Type)> dtype = {};
  /// Whether the first dimension stands for any number of leading dimensions, provided that the
  /// rows are evenly spaced. The plan and the kernel see them folded into one. All tensors with
  /// this flag must have the same leading dimensions.
  bool folds_rows = false;
  /// The input whose shape and type a newly allocated output takes, whatever those are.
  std::string like = {};

  Type dtype_beside(Type first) const;
};

struct ScalarDescription {
  std::string name;
  Type type = f32;
  /// Used if a call omits the scalar. The last scalar's default may be a function of the tensors.
  std::variant<std::monostate, Number, Number (*)(std::span<const Tensor>)> default_value = {};
};

/// A word that a call may add to the kernel's name, as in "attention+causal". Its arguments follow
/// the kernel's own. In a shape, the symbol with the option's name is 1 if the call has the option,
/// and otherwise 0.
struct OptionDescription {
  std::string name;
  std::vector<TensorDescription> tensors = {};
  std::vector<ScalarDescription> scalars = {};
  /// The names of the kernel's own tensors that a call with this option leaves out.
  std::vector<std::string> omits = {};
};

/// The type of a call's first tensor, and the values of a preset's `sizes`.
struct KernelProblem {
  Type dtype;
  std::vector<std::int64_t> shape;
};

/// A recipe for a whole call from a type and a few sizes, which is all that the command line gives.
struct KernelPreset {
  std::string name = {};           ///< By default the kernel's.
  std::string summary = {};        ///< By default the first line of the kernel's.
  std::vector<std::string> sizes;  ///< The symbols that `--shape` gives, in order.
  KernelProblem large;             ///< The default problem.
  std::string options = {};
  std::map<std::string, Expr> other_sizes = {};  ///< The other symbols, in terms of `sizes`.
  std::vector<Type> dtypes = {};                 ///< The allowed types. Empty allows any.
};

struct KernelDescription {
  std::string name;
  std::string summary;  ///< What it computes. Python shows it as the docstring.
  std::vector<TensorDescription> tensors;
  std::vector<ScalarDescription> scalars = {};
  std::vector<OptionDescription> options = {};
  /// Whether a call passes a u8 workspace after all its other tensors.
  bool takes_workspace = false;
  /// Whether the kernel also takes rows that are not evenly spaced. The leading dimensions of all
  /// tensors with `folds_rows` are then folded into `nested_row_dimensions`, and not into one.
  bool takes_nested_rows = false;

  /// Picks the variant, which may have several launches, or throws if no variant supports the call.
  /// The call has the right number of arguments, with defaults filled in, and no workspace. Its
  /// tensors have whatever ranks and types the caller gave, and their addresses may be null.
  std::function<Plan(const DeviceInfo&, const KernelCall&)> plan;
  /// The plans that a tuner may try for such a call. Null if there is nothing to tune.
  std::function<Choices(const DeviceInfo&, const KernelCall&)> choices = {};

  /// Returns the tensors that the plan and the kernel see in place of the call's, if `folds_rows`
  /// cannot express them. They are views of the same elements, in the same order.
  std::function<std::vector<Tensor>(const KernelCall&)> views = {};

  std::vector<KernelPreset> presets = {};

  /// Validates the call, and then plans, loads and launches.
  void launch(const Stream& stream, const KernelCall& call) const;
  void launch(const Stream& stream, std::initializer_list<Tensor> given,
              std::initializer_list<Number> numbers = {}, std::string_view words = {}) const {
    launch(stream, {given, numbers, words});
  }

  /// The size of the call's workspace, or 0 if it takes none. Only types and shapes are read. The
  /// call may omit trailing tensors, once the earlier ones determine all the symbols.
  std::size_t workspace_bytes(const DeviceInfo& device, const KernelCall& call) const;

  /// The arguments of a call with these options, except the workspace. Throws for an unknown
  /// option.
  std::vector<const TensorDescription*> tensors_with(std::string_view words) const;
  std::vector<const ScalarDescription*> scalars_with(std::string_view words) const;
};

}  // namespace warpsmith
