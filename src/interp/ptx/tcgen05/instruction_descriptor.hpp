// The 32 bits that give a `tcgen05.mma` its shape and its types.
#pragma once

#include <cstdint>
#include <string_view>

#include "interp/machine/machine.hpp"
#include "interp/ptx/matrix/operand_format.hpp"

namespace warpsmith::interp {

/// What the instruction's own modifiers and operands say.
struct MmaForm {
  std::string_view kind;  ///< Such as "kind::f16".
  unsigned blocks;
  bool is_weight_stationary;
  unsigned scales = 0;  ///< For each line of A and B.
  bool is_a_shared = true;
};

struct InstructionDescriptor {
  unsigned m;
  unsigned n;
  OperandFormat a;
  OperandFormat b;
  Arithmetic arithmetic;
  Element scale;
  /// The byte of a cell that holds the first scale.
  unsigned a_scale_byte;
  unsigned b_scale_byte;
};

/// Stops the launch if the bits do not describe a product that this form can compute.
InstructionDescriptor read_instruction_descriptor(Cluster& cluster, Site site, const MmaForm& form,
                                                  std::uint32_t bits);

}  // namespace warpsmith::interp
