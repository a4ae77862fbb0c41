// What an `Instruction` owns: its operands, unpacked.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "warpsmith/ptx/instruction.hpp"

namespace warpsmith::ptx {

/// A single-part operand. A register's type is not stored, because its kernel records it.
using Scalar = std::variant<Reg, Negated, std::int64_t, float, double, Builtin, Variable, Label,
                            Function, Sink>;

struct OperandData {
  OperandData(Operand operand, Location where);

  Shape shape = Shape::scalar;
  std::vector<Scalar> parts;
  std::int64_t offset = 0;  ///< An address's offset, including its variable's own offset.
  std::size_t handles = 1;
  std::string selector;
  bool is_negative = false;

 private:
  void add_compound(const Compound& compound, Location where);
  void add_scalar(Operand operand, Location where);
};

struct InstructionData {
  Chain mnemonic;
  std::vector<OperandData> operands;
  Location where;
};

}  // namespace warpsmith::ptx
