// Helpers for the tcgen05 instructions of Blackwell. Those of hopper.hpp apply there too.
#pragma once

#include <cstdint>

#include "warpsmith/ptx/hopper.hpp"

namespace warpsmith::ptx {

/// True for sm_100a, sm_103a and the like, and false for plain sm_100 and for sm_120.
bool has_tcgen05(Target target);

/// The modifier `.cta_group::1` or `.cta_group::2`.
Mod cta_group(int blocks, Location where = Location::here());

/// One dense `tcgen05.mma` without block scales. Its K is always 32 bytes.
struct MmaDescription {
  int m = 128;  ///< For a pair, the rows of both blocks.
  int n = 256;
  Type sums = f32;
  Type a = bf16;
  Type b = bf16;
  bool is_a_transposed = false;  ///< Whether M is contiguous in shared memory, and not K.
  bool is_b_transposed = false;
  int blocks = 1;  ///< 2 for a pair.
};

/// The instruction's `.kind` modifier, and its descriptor operand. Each throws for types that no
/// instruction combines, and the second also for a shape that it does not have.
Mod mma_kind(const MmaDescription& mma, Location where = Location::here());
std::uint32_t instruction_descriptor(const MmaDescription& mma, Location where = Location::here());

}  // namespace warpsmith::ptx
