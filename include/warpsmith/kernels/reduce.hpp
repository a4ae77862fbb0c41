// The sum, minimum or maximum of a packed vector, on both vendors.
//
// x is f32, f16 or bf16 and gives f32, or is s32 and gives s32. The minimum and maximum ignore NaN.
// An empty vector gives the identity element. The order of operations is fixed, so each run gives
// the same bits.
//
// A sum of s32 is computed in 64 bits, and never wraps. Where it is stored as s32 and does not fit,
// the kernel traps, and the launch or the next wait throws. An s64 result holds every sum.
#pragma once

#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

enum class Reduction : std::uint8_t { sum, min, max };

/// The kernel takes the vectors x and parts. Each block reduces its share of x to one part.
Plan plan_reduce(const DeviceInfo& device, Reduction reduction, Type dtype = f32,
                 int alignment = 16);

/// Makes two launches, which reduce x to `parts`, and `parts` to the one element of `result`. A
/// thousand parts keep a large GPU busy. For a sum of s32, `parts` and `result` may each be s32 or
/// s64. Only the total must fit its type, since `parts` is scratch memory.
void reduce(const Stream& stream, Reduction reduction, const Tensor& x, const Tensor& parts,
            const Tensor& result);

/// Both launches, with the parts in a workspace. It sums, unless it has the option "min" or "max".
KernelDescription describe_reduce();

}  // namespace warpsmith::kernels
