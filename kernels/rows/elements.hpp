// Elements in their storage format, and the f32 arithmetic that the row kernels share.
#pragma once

#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::rows {

/// Consecutive elements in b32 words, or in one b16 or b8 if they have fewer bits.
struct Packed {
  Regs words;
  Type dtype;
};

/// Whether each word has two elements.
bool holds_pairs(const Packed& packed);

Packed declare_packed(ptx::Builder& k, Type dtype, int elements);

/// Sets every element.
void fill(ptx::Builder& k, const Packed& packed, double value);

/// Converts the elements into new f32 registers.
Regs widen(ptx::Builder& k, const Packed& packed);

/// Rounds to nearest. The type may also be e4m3, which saturates.
Packed narrow(ptx::Builder& k, Regs values, Type dtype);

/// New f32 registers that hold 0.
Regs zeros(ptx::Builder& k, int count, std::string_view name);

/// Both are the hardware's approximations, and flush a subnormal result to 0.
Reg exponential(ptx::Builder& k, const Expr& power);
Reg reciprocal(ptx::Builder& k, const Expr& value);

/// 1 / sqrt(sum * inverse_count + epsilon).
Reg inverse_root_mean(ptx::Builder& k, Reg sum, Reg inverse_count, Reg epsilon);

}  // namespace warpsmith::kernels::rows
