#include <cstdarg>

#include "ptx/builder/instruction_data.hpp"

namespace warpsmith::ptx {

static_assert(modifier(pred) == Mod::pred && modifier(bf16x2) == Mod::bf16x2);

Mnemonic Chain::operator[](Mod mod) const {
  Chain longer = *this;
  if (mod == Mod::none) {
    return Mnemonic(longer);
  }
  if (size_ == max_modifiers) {
    throw Error(FindingKind::modifier, "no instruction has this many modifiers");
  }
  longer.modifiers_[longer.size_++] = mod;
  return Mnemonic(longer);
}

Mnemonic Chain::operator[](Type type) const {
  return (*this)[modifier(type)];
}

Instruction::Instruction(const Chain& mnemonic, std::span<const Operand> operands, Location where) {
  std::vector<OperandData> unpacked;
  unpacked.reserve(operands.size());
  for (const Operand operand : operands) {
    unpacked.emplace_back(operand, where);
  }
  data_ = new InstructionData{mnemonic, std::move(unpacked), where};
}

Instruction::Instruction(const Instruction& other) : data_(new InstructionData(*other.data_)) {}

Instruction& Instruction::operator=(const Instruction& other) {
  if (this != &other) {
    *data_ = *other.data_;
  }
  return *this;
}

Instruction::~Instruction() {
  delete data_;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions)
Instruction Mnemonic::from_words(const char* file, int line, std::size_t count, ...) const {
  std::vector<Operand> operands(count, sink);
  std::va_list words;
  va_start(words, count);
  for (Operand& operand : operands) {
    operand.value_ = va_arg(words, std::uint64_t);
  }
  for (Operand& operand : operands) {
    operand.tag_ = va_arg(words, std::int64_t);
  }
  va_end(words);
  return {*this, operands, {file, line}};
}

}  // namespace warpsmith::ptx
