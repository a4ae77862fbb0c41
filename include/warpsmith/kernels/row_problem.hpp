// The problem description that all row-wise kernels share.
//
// All tensors of a call have the same type, f32, f16 or bf16, and the arithmetic is in f32. A
// matrix is [rows, width] with any row stride and alignment, and a vector is [width]. The row count
// and the width are below 2^31, and may be 0. The target is sm_80 or later.
#pragma once

#include <cstdint>

#include "warpsmith/kernels/tuning.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::kernels {

struct RowProblem {
  std::int64_t rows = 0;
  std::int64_t width = 0;
  Type dtype = bf16;
  /// A power of two that divides every tensor's address and row stride, in bytes. Rows of up to 512
  /// bytes have accesses as wide as this and the width allow, and wider rows have 16-byte ones.
  int alignment = 16;
  /// Whether the kernel may start while the one before it ends, which needs sm_90 or later.
  bool dependent_launch = true;
};

/// Options of the functions that plan, load and launch in one call.
struct RowOptions {
  bool dependent_launch = true;  ///< As in `RowProblem`. If it is off, no tuning turns it on.
  const Tuning* tuning = nullptr;
};

}  // namespace warpsmith::kernels
