#include "warpsmith/ptx/instruction.hpp"

namespace warpsmith::ptx {

static_assert(modifier(pred) == Mod::pred && modifier(bf16x2) == Mod::bf16x2);

Operand::Operand(const Scalar& scalar) : parts{scalar} {}

Operand::Operand(const Regs& registers) : shape(Shape::vector) {
  parts.reserve(static_cast<std::size_t>(registers.size()));
  for (const Reg reg : registers) {
    parts.emplace_back(reg);
  }
}

Operand::Operand(const std::vector<Reg>& registers)
    : shape(Shape::vector), parts(registers.begin(), registers.end()) {}

Operand::Operand(std::initializer_list<Scalar> elements) : shape(Shape::vector), parts(elements) {}

Operand::Operand(const Address<Reg>& address)
    : shape(Shape::address), parts{address.base}, offset(address.offset) {}

Operand::Operand(const Address<Variable>& address)
    : shape(Shape::address), parts{address.base}, offset(address.offset) {}

Operand::Operand(const Operand& other) = default;
Operand& Operand::operator=(const Operand& other) = default;
Operand::~Operand() = default;

// Only its address is ever used, so the order of static initialization does not matter.
const Operand Operand::absent = std::initializer_list<Scalar>();  // NOLINT(*-throwing-static-*)

Operand pair(const Scalar& result, Reg predicate) {
  Operand operand = {result, predicate};
  operand.shape = Shape::pair;
  return operand;
}

Operand tensor(Reg map, std::initializer_list<Scalar> coordinates) {
  Operand operand = coordinates;
  operand.shape = Shape::tensor;
  operand.parts.insert(operand.parts.begin(), map);
  return operand;
}

Mnemonic Chain::operator[](Mod mod) const {
  Chain longer = *this;
  if (mod == Mod::none) {
    return Mnemonic(longer);
  }
  if (size_ == max_modifiers) {
    throw Error("modifier", "no instruction has this many modifiers");
  }
  longer.modifiers_[longer.size_++] = mod;
  return Mnemonic(longer);
}

Mnemonic Chain::operator[](Type type) const {
  return (*this)[modifier(type)];
}

Instruction::Instruction(const Chain& mnemonic, Location where)
    : mnemonic(mnemonic), where(where) {}
Instruction::Instruction(const Instruction& other) = default;
Instruction& Instruction::operator=(const Instruction& other) = default;
Instruction::~Instruction() = default;

Instruction Mnemonic::operator()(const Operand& a, const Operand& b, const Operand& c,
                                 const Operand& d, const Operand& e, const Operand& f,
                                 const Operand& g, const Operand& h, const Operand& i,
                                 const Operand& j, Location where) const {
  Instruction instruction(*this, where);
  const std::array operands = {&a, &b, &c, &d, &e, &f, &g, &h, &i, &j};
  instruction.operands.reserve(operands.size());
  for (const Operand* operand : operands) {
    if (operand != &Operand::absent) {
      instruction.operands.push_back(*operand);
    }
  }
  return instruction;
}

}  // namespace warpsmith::ptx
