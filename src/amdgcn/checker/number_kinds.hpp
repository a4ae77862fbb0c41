// What kind of number an instruction takes each operand for. The assembler does not mind: to it, 2
// in a float's place is the subnormal number with those bits.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "amdgcn/checker/match.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::amdgcn {

struct NumberUse {
  /// Whether the instruction would take the bits of a value of this type for another number.
  bool misreads(Type given) const;
  /// "operand 2 of v_mul_f32 is read as f32".
  std::string describe(const Match& match) const;

  std::size_t operand;
  Type type;       ///< f16, bf16, f32, f64, or s32 for any integer.
  bool is_packed;  ///< A register holds several, and so may well have an integer type.
};

/// Operands that the instruction treats as mere bits are left out.
std::vector<NumberUse> number_uses(const Instruction& instruction, const Match& match, Gpu gpu);

/// A real in an integer's place, or an integer in a float's. One that is too large for a subnormal
/// number is taken to be meant as bits, which is how compilers write a float.
std::vector<NumberUse> misread_constants(const Instruction& instruction, const Match& match,
                                         Gpu gpu);

}  // namespace warpsmith::amdgcn
