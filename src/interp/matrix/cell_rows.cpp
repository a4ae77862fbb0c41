#include "interp/matrix/cell_rows.hpp"

#include <algorithm>

#include "interp/matrix/dot_products.hpp"

namespace warpsmith::interp {
namespace {

void add_to_band(double sign, const Matrix& a, const Matrix& b, unsigned first_row, CellRows d) {
  for (unsigned column = 0; column < b.columns; column += 8) {
    for (unsigned row = first_row; row < first_row + 8; ++row) {
      const Sums sums = dot_products(a, b, row, column);
#pragma GCC unroll 8
      for (unsigned i = 0; i < 8; ++i) {
        std::uint32_t* pair = &d.at(row + i / 4 * 8, column + i % 4 * 2);
        const auto [even, odd] = add_pair(pair[0], pair[1], sign * sums[i / 4][i % 4]);
        pair[0] = even;
        pair[1] = odd;
      }
    }
  }
}

}  // namespace

void multiply_add(const Arithmetic& arithmetic, bool like_hardware, const Matrix& a,
                  const Matrix& b, double weight, CellRows d) {
  for (unsigned row = 0; weight == 0 && row < a.rows; ++row) {
    std::fill_n(&d.at(row, 0), b.columns, 0);
  }
  if (arithmetic.d == Element::f32 && !like_hardware && (weight == 0 || weight == 1)) {
    for (unsigned row = 0; row < a.rows; row += 16) {
      add_to_band(arithmetic.is_negated ? -1 : 1, a, b, row, d);
    }
    return;
  }
  Matrix sum(a.rows, b.columns);
  for (unsigned row = 0; row < sum.rows; ++row) {
    for (unsigned column = 0; column < sum.columns; ++column) {
      sum.at(row, column) = weight * decode(arithmetic.d, d.at(row, column));
    }
  }
  multiply_add(arithmetic, like_hardware, a, b, sum);
  for (unsigned row = 0; row < sum.rows; ++row) {
    for (unsigned column = 0; column < sum.columns; ++column) {
      d.at(row, column) = static_cast<std::uint32_t>(encode(arithmetic.d, sum.at(row, column)));
    }
  }
}

}  // namespace warpsmith::interp
