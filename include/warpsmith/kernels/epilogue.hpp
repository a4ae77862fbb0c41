// What a GEMM does to each sum before it stores it: steps that run in order, in f32.
//
//   const EpilogueStep clamp = {"clamp", {{"limit"}}, [](const EpilogueElement& e) {
//     e.k.set(e.value, min(e.value, e.input("limit")));
//   }};
//   gemm(stream, a, b, c, {.epilogue = {epilogues::bias(bf16), clamp},
//                          .tensors = {bias}, .scalars = {6.0}});
//
// A step that emits instructions by name includes warpsmith/ptx/builder.hpp for them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/function_builder.hpp"

namespace warpsmith::kernels {

/// A number or a tensor that the caller passes, in the order of the steps.
///
/// In a batched GEMM, the last three kinds have a leading batch dimension, whose stride may be 0.
/// In a grouped GEMM, `per_column` has a leading group dimension. A plan's kernel needs those
/// dimensions, but a call of `gemm` or `grouped_gemm` may omit them to share the values.
struct EpilogueInput {
  enum class Kind : std::uint8_t {
    scalar,      ///< A number on the host.
    per_tensor,  ///< [1]
    per_row,     ///< [M], with any stride.
    per_column,  ///< [N]
    matrix,      ///< [M, N], with any row stride. It may be the output itself.
  };

  std::string name;
  Kind kind = Kind::scalar;
  Type dtype = f32;  ///< A tensor's element type: f32, f16 or bf16.
  /// A matrix may name one of the step's scalars here. If that scalar is 0, the matrix is not read,
  /// and its elements count as 0.
  std::string factor = {};
};

struct EpilogueElement {
  ptx::Builder& k;
  Reg value;  ///< The step changes it in place.
  Reg up;     ///< In a gate, the element of the right half that pairs with `value`.
  /// Returns this element's value of one of the step's inputs, as f32. Other elements may share the
  /// register, so do not modify it, and call this outside any branch.
  std::function<Reg(std::string_view name)> input;
};

struct EpilogueStep {
  std::string name;  ///< For messages and the plan's variant. Steps are told apart by their code.
  std::vector<EpilogueInput> inputs;
  /// Emits the code for one element. Each plan calls it once, to learn what it emits, and it must
  /// emit the same for every element when that plan is built.
  std::function<void(const EpilogueElement&)> apply;
  /// A gate joins columns j and N/2 + j into column j, and so halves N for all that follows.
  bool is_gate = false;
  /// About how many instructions it emits for each sum. It only guides the choice of a tile.
  int instructions = 2;
};

using Epilogue = std::vector<EpilogueStep>;

namespace epilogues {

/// value * alpha. As in BLAS, an alpha of 0 gives 0 even for a sum that is NaN or infinite.
EpilogueStep alpha();
/// value * alpha + addend * beta. If beta is 0, the matrix `addend` is not read.
EpilogueStep alpha_beta(Type addend);
/// value + bias[column].
EpilogueStep bias(Type dtype);
/// value * a_scale * b_scale. The scales are f32 tensors, with one element each or, in
/// `row_scales`, M and N elements. No partial product overflows or underflows unless the result
/// does.
EpilogueStep tensor_scales();
EpilogueStep row_scales();

EpilogueStep relu();
/// `gelu` uses the error function, and `gelu_tanh` the usual approximation by tanh.
EpilogueStep gelu();
EpilogueStep gelu_tanh();
/// The gate silu(value) * up.
EpilogueStep swiglu();

}  // namespace epilogues

}  // namespace warpsmith::kernels
