#include "interp/ptx/matrix/undefined_products.hpp"

namespace warpsmith::interp {

void UndefinedLines::add(Side side, unsigned line, const Undefined& cause) {
  lines_.at(static_cast<std::size_t>(side)).set(line);
  cause_ = cause_.joined({all_lanes, cause.origin, cause.cause});
}

void UndefinedLines::add(Side side, const Fragment& operand, const ValueFlow& values) {
  for (unsigned i = 0; i < operand.least_registers(); ++i) {
    const Undefined& held = values.undefined_in(operand.registers[i]);
    for_each_lane(held.lanes, [&](unsigned lane) {
      add(side, operand.cell(lane, i * operand.packed()).row, held);
    });
  }
}

LaneMask UndefinedLines::lanes_spoiled(const Fragment& d, unsigned index) const {
  return lanes_with(all_lanes, [&](unsigned lane) {
    const Cell cell = d.cell(lane, index * d.packed());
    return lines_[0][cell.row] || lines_[1][cell.column] || lines_[1][cell.column + d.packed() - 1];
  });
}

void UndefinedLines::spread(const Execution& execution, const Fragment& d,
                            const Fragment* c) const {
  ValueFlow& values = values_of(execution);
  const unsigned count = d.least_registers();
  const unsigned addends = c == nullptr ? 0 : c->least_registers();
  for (unsigned i = 0; i < count; ++i) {
    Undefined result = cause_.lanes == 0 ? Undefined() : cause_.in(lanes_spoiled(d, i));
    if (c != nullptr) {
      result = result.joined(
          values.undefined_in(c->registers[addends == count ? i : i * addends / count]));
    }
    if (result.lanes != 0 || values.undefined_in(d.registers[i]).lanes != 0) {
      values.set_undefined(d.registers[i], all_lanes, after_arithmetic(result, execution.step));
    }
  }
}

}  // namespace warpsmith::interp
