#include "interp/matrix/fragment.hpp"

#include <algorithm>
#include <array>

#include "interp/matrix/dot_products.hpp"

namespace warpsmith::interp {
namespace {

// Nearly all of a GEMM's arithmetic has 16 rows of f32, so that case works on the registers.
void multiply_add_in_place(double sign, const Matrix& a, const Matrix& b, Warp& warp,
                           const Fragment* c, const Fragment& d) {
  for (unsigned first = 0; first < d.columns / 2; first += 4) {
    std::array<const Row*, 4> from = {};
    std::array<Row*, 4> to = {};
    for (unsigned i = 0; i < 4; ++i) {
      from[i] = &warp.row(c == nullptr ? Slot::zero : c->registers[first + i]);
      to[i] = &warp.row(d.registers[first + i]);
    }
    for (unsigned g = 0; g < 8; ++g) {
      const Sums sums = dot_products(a, b, g, 2 * first);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        const std::size_t lane = 4 * std::size_t{g} + i % 4;
        const std::size_t even = i / 4 * 2;
        const auto [left, right] =
            add_pair((*from[even])[lane], (*from[even + 1])[lane], sign * sums[i / 4][i % 4]);
        (*to[even])[lane] = left;
        (*to[even + 1])[lane] = right;
      }
    }
  }
}

// Writing one register of D must not change a register of C that is read later.
bool can_add_in_place(const Fragment* c, const Fragment& d) {
  return c == nullptr || c == &d ||
         (c->element == Element::f32 &&
          (c->registers == d.registers ||
           std::ranges::find_first_of(c->registers, d.registers) == c->registers.end()));
}

}  // namespace

// Four lanes share each group of contiguous columns. Each lane has two columns of an accumulator,
// or one register's worth of A or B.
Cell Fragment::cell(unsigned lane, unsigned index) const {
  const unsigned width = is_accumulator ? 2 : packed();
  const unsigned run = index / width;
  const unsigned bands = rows / 8;
  return {lane / 4 + run % bands * 8, (run / bands * 4 + lane % 4) * width + index % width};
}

Matrix Fragment::read(Warp& warp) const {
  Matrix matrix(rows, columns);
  const unsigned width = is_accumulator ? 2 : packed();
  for (unsigned i = 0; i < least_registers() * packed(); ++i) {
    const Row& values = warp.row(registers[i / packed()]);
    const unsigned shift = i % packed() * bits_of(element);
    const Cell first = cell(0, i);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      matrix.at(first.row + lane / 4, first.column + lane % 4 * width) =
          decode(element, values[lane] >> shift);
    }
  }
  return matrix;
}

void Fragment::write(Warp& warp, Matrix& matrix) const {
  for (unsigned i = 0; i < least_registers() * packed(); ++i) {
    Row& values = warp.row(registers[i / packed()]);
    const bool is_high_half = i % packed() == 1;
    const Cell first = cell(0, i);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const std::uint64_t bits =
          encode(element, matrix.at(first.row + lane / 4, first.column + lane % 4 * 2));
      values[lane] = is_high_half ? values[lane] | bits << 16U : bits;
    }
  }
}

void multiply_add(const Arithmetic& arithmetic, bool like_hardware, const Matrix& a,
                  const Matrix& b, Warp& warp, const Fragment* c, const Fragment& d) {
  if (d.element == Element::f32 && d.rows == 16 && !like_hardware && can_add_in_place(c, d)) {
    multiply_add_in_place(arithmetic.is_negated ? -1 : 1, a, b, warp, c, d);
    return;
  }
  Matrix sum = c == nullptr ? Matrix(d.rows, d.columns) : c->read(warp);
  multiply_add(arithmetic, like_hardware, a, b, sum);
  d.write(warp, sum);
}

}  // namespace warpsmith::interp
