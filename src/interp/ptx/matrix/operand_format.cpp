#include "interp/ptx/matrix/operand_format.hpp"

namespace warpsmith::interp {

Cell OperandFormat::start_of_unit(unsigned index) const {
  return is_mn_major ? Cell{index / depth() * per_unit(), index % depth()}
                     : Cell{index / 2, index % 2 * per_unit()};
}

Matrix OperandFormat::decode(const std::byte* memory, std::span<const std::uint32_t> units) const {
  const auto lines = static_cast<unsigned>(units.size() / 2);
  const unsigned count = per_unit();
  const unsigned k = depth();
  Matrix matrix = side == Side::a ? Matrix(lines, k) : Matrix(k, lines);
  const std::size_t line_step = side == Side::a ? k : 1;
  const std::size_t k_step = side == Side::a ? 1 : lines;
  for (unsigned i = 0; i < units.size(); ++i) {
    const Cell start = start_of_unit(i);
    decode_unit(element, count, memory + units[i],
                &matrix.values[start.row * line_step + start.column * k_step],
                is_mn_major ? line_step : k_step);
  }
  return matrix;
}

}  // namespace warpsmith::interp
