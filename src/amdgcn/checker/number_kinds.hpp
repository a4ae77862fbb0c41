// Works out which kind of number an instruction reads each operand as. The assembler does not check
// this: it encodes the integer 2 in a float operand as the subnormal number with those bits.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "amdgcn/checker/match.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::amdgcn {

struct NumberUse {
  /// Whether the instruction would misinterpret the bits of a value of this type.
  bool misreads(Type given) const;
  /// "operand 2 of v_mul_f32 is read as f32".
  std::string describe(const Match& match) const;

  std::size_t operand;
  Type type;       ///< f16, bf16, f32, f64, or s32 for any integer.
  bool is_packed;  ///< A register holds several elements, so it may have an integer type.
};

/// Leaves out the operands that the instruction treats as raw bits.
std::vector<NumberUse> number_uses(const Instruction& instruction, const Match& match, Gpu gpu);

/// Finds each real that is used as an integer, and each integer that is used as a float. An integer
/// too large to be a subnormal's bits is assumed to be intended, since compilers write floats that
/// way.
std::vector<NumberUse> misread_constants(const Instruction& instruction, const Match& match,
                                         Gpu gpu);

}  // namespace warpsmith::amdgcn
