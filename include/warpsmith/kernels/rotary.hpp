// Rotary position embedding. Each token turns the pairs of each of its heads by its own angles:
//
//   y[first] = x[first] * cos[p] - x[second] * sin[p]
//   y[second] = x[second] * cos[p] + x[first] * sin[p]
//
// Pair p is the elements p and p + pairs, as in Llama, or with the option `interleaved`, 2p and
// 2p + 1, as in GPT-J. Elements from 2 * pairs on are copied. The option `inverse` turns the other
// way, which is also the backward pass. The arithmetic is in f32.
//
// - x and y are [tokens, heads, size] or [batch, tokens, heads, size], in f32, f16 or bf16. y may
//   be x. Only their last dimension needs a stride of 1.
// - cos and sin are [tokens, pairs], [1, tokens, pairs] or [batch, tokens, pairs], in any one of
//   those types. The same holds for their strides.
// - With the option `positions`, cos and sin are tables [count, pairs], and a last tensor gives
// each
//   token's row in them. It is s32 or s64, and is [tokens], [1, tokens] or [batch, tokens]. A
//   position outside the tables traps.
//
// It runs on sm_80 and later, and on AMD GPUs.
#pragma once

#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

/// Plans, loads and launches, with no option.
void rotary(const Stream& stream, const Tensor& x, const Tensor& cos, const Tensor& sin,
            const Tensor& y);

/// It takes the tensors x, cos, sin and y.
KernelDescription describe_rotary();

}  // namespace warpsmith::kernels
