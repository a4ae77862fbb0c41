// What the kernels that work row by row are planned for: rms_norm, layer_norm, softmax and swiglu.
//
// The tensors of a call are f32, f16 or bf16 alike, and the arithmetic is in f32. A matrix is
// [rows, width] with any row stride and alignment, and a vector is [width]. The row count and the
// width are anything below 2^31, and may be 0. The target is sm_80 or later.
#pragma once

#include <cstdint>

#include "warpsmith/support/type.hpp"

namespace warpsmith::kernels {

struct RowProblem {
  std::int64_t rows = 0;
  std::int64_t width = 0;
  Type dtype = bf16;
  /// A power of two that divides every tensor's address and row stride, in bytes. The kernel's
  /// accesses are as wide as this and the width allow, up to 16 bytes.
  int alignment = 16;
};

}  // namespace warpsmith::kernels
