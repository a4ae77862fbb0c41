// An attempt to match one instruction to one form, and the checks that make it up.
#pragma once

#include <list>

#include "amdgcn/checker/tables.hpp"

namespace warpsmith::amdgcn::spec {

struct BoundOperand {
  const OperandSpec* spec;
  const Operand* operand;  ///< Null if it is optional and left out.
};

struct Attempt {
  const Instruction& instruction;
  std::string_view spelling;
  const Shape& shape;
  Gpu gpu;
  std::vector<BoundOperand> operands = {};
  std::vector<const Operand*> modifiers = {};
  std::list<Operand> respelled = {};  ///< Flags that were read as registers.

  /// How far the instruction is from matching. The closest form provides the error message.
  int distance = 0;
  std::optional<Complaint> refusal = {};
  std::optional<Complaint> warning = {};

  void refuse(Complaint complaint, int weight = 2);
  void warn(Complaint complaint);
  const Operand* modifier(std::string_view name) const;
  /// Returns 0 if the modifier is absent.
  std::int64_t value_of(std::string_view name) const;
};

/// How a constant is encoded in a source field.
struct Constant {
  std::uint64_t bits = 0;
  bool is_inline = false;
  bool loses_low_half = false;
};

// match_form.cpp
Attempt try_form(const Instruction& instruction, const Form& form, Gpu gpu);
Match match_of(const Attempt& attempt, const Form& form);

// operands.cpp
void check_operand(Attempt& attempt, const OperandSpec& spec, const Operand& operand);
/// Returns the element width, 8, 6 or 4, that cbsz or blgp selects for an f8f6f4 matrix input.
int element_bits(std::int64_t format);

// constants.cpp
/// Returns nothing if the integer or real does not fit even in a literal.
std::optional<Constant> encode_constant(const Operand& operand, const OperandSpec& spec);
/// Whether the instruction sign-extends a literal for a 64-bit integer. The others add zeros.
inline bool extends_sign_of_literal(std::string_view name) {
  return name.ends_with("i64");
}

// fields.cpp
bool accepts(const Values& values, const Operand& operand, Gpu gpu);
/// Returns the keyword that the operand spells or selects by number, or "" if there is none.
std::string_view word_of(const Values& values, const Operand& operand);
/// Warns about a value that the assembler accepts but its field cannot hold.
void check_encodable(Attempt& attempt, FindingKind kind, std::string_view name,
                     const Values& values, const Operand& operand);

// modifiers.cpp
bool is_modifier(const Operand& operand);
void check_modifiers(Attempt& attempt);

// rules.cpp: rules between operands that are each valid on their own.
void check_rules(Attempt& attempt);

// wording.cpp
std::string text_of(const Operand& operand);
std::string text_of(Gpus gpus);
std::string expectation(const Values& values, Gpu gpu);
std::string expectation(const OperandSpec& spec, int width, Gpu gpu);
/// "vdst, src0, src1"
std::string operand_names(const Shape& shape);

}  // namespace warpsmith::amdgcn::spec
