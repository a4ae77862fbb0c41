#include "interp/matrix/fragment.hpp"

namespace warpsmith::interp {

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

}  // namespace warpsmith::interp
