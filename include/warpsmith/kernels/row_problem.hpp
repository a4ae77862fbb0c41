// The problem description that all row-wise kernels share.
//
// The matrices of a call have the same type, f32, f16 or bf16, and the arithmetic is in f32. A
// matrix is [rows, width] with any row stride and alignment. A norm's weight and bias are [width],
// each in any of those types. The row count and the width are below 2^31, and may be 0. The target
// is sm_80 or later.
//
// A call through a kernel's description may also pass tensors of any rank, and may leave out a
// weight or a bias with the options `no_weight` and `no_bias`.
#pragma once

#include <cstdint>
#include <optional>

#include "warpsmith/kernels/tuning.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::kernels {

/// A norm's weight or bias.
struct RowVector {
  bool is_present = true;          ///< If not, the kernel takes neither it nor its gradient.
  std::optional<Type> dtype = {};  ///< By default that of the rows.
};

struct RowProblem {
  std::int64_t rows = 0;
  std::int64_t width = 0;
  Type dtype = bf16;
  /// A power of two that divides every tensor's address and row stride, in bytes. Rows of up to 512
  /// bytes have accesses as wide as this and the width allow, and wider rows have 16-byte ones.
  /// A tensor of another type must be aligned to as many elements, or to 16 bytes.
  int alignment = 16;
  /// Whether the kernel may start while the one before it ends, which needs sm_90 or later.
  bool dependent_launch = true;
  RowVector weight = {};
  RowVector bias = {};
  /// Whether each matrix has three dimensions of rows, with any strides, and not one.
  bool has_nested_rows = false;
};

/// Options of the functions that plan, load and launch in one call.
struct RowOptions {
  bool dependent_launch = true;  ///< As in `RowProblem`. If it is off, no tuning turns it on.
  const Tuning* tuning = nullptr;
};

}  // namespace warpsmith::kernels
