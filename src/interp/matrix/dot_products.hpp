// The inner loop of the products with f32 sums, which are nearly all of a GEMM's arithmetic.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "interp/matrix/tensor_core.hpp"

namespace warpsmith::interp {

// Every host has vectors of this size, and sixteen registers for them.
using Doubles [[gnu::vector_size(16)]] = double;
using Floats [[gnu::vector_size(8)]] = float;

/// Two rows that are eight apart, each as four pairs of columns.
using Sums = std::array<std::array<Doubles, 4>, 2>;

inline Sums dot_products(const Matrix& a, const Matrix& b, unsigned row, unsigned column) {
  Sums sums = {};
  const double* upper = a.line(row).data();
  const double* lower = a.line(row + 8).data();
  const double* right = &b.values[column];
  for (std::size_t k = 0; k < a.columns; ++k, right += b.columns) {
#pragma GCC unroll 4
    for (std::size_t q = 0; q < 4; ++q) {
      const Doubles pair = {right[2 * q], right[2 * q + 1]};
      sums[0][q] += upper[k] * pair;
      sums[1][q] += lower[k] * pair;
    }
  }
  return sums;
}

/// Adds `terms` to the f32 values in the low bits of `even` and `odd`, and returns the sums' bits.
inline std::array<std::uint32_t, 2> add_pair(std::uint64_t even, std::uint64_t odd, Doubles terms) {
  const auto float_in = [](std::uint64_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  };
  const auto bits_of_sum = [](float sum) {
    const auto bits = std::bit_cast<std::uint32_t>(sum);
    return (bits & 0x7FFF'FFFFU) > 0x7F80'0000U ? 0x7FFF'FFFFU : bits;
  };
  const Floats before = {float_in(even), float_in(odd)};
  const Floats after =
      __builtin_convertvector(__builtin_convertvector(before, Doubles) + terms, Floats);
  return {bits_of_sum(after[0]), bits_of_sum(after[1])};
}

}  // namespace warpsmith::interp
