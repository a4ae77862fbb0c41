// The rules that relate one operand to another.
#include <fmt/format.h>

#include "amdgcn/checker/attempt.hpp"

namespace warpsmith::amdgcn::spec {
namespace {

using Is = Operand::Kind;

// Each operand is valid on its own, so this form is closer than any that rejects an operand.
constexpr int rule_weight = 1;

void refuse(Attempt& attempt, const Operand& operand, std::string message) {
  attempt.refuse({FindingKind::operand, std::move(message), operand.column}, rule_weight);
}

/// A scalar register or a literal that an instruction reads. Equal values are fetched only once.
struct ScalarRead {
  enum class Source : std::uint8_t { registers, literal, symbol };

  Source source = Source::registers;
  const Operand* operand = nullptr;  ///< Null for an implicit register.
  Registers registers = {};
  std::uint64_t literal = 0;

  bool is_register() const { return source == Source::registers; }
  bool is_same(const ScalarRead& other) const {
    return source != Source::symbol && source == other.source && registers == other.registers &&
           literal == other.literal;
  }
  std::string text() const { return is_register() ? to_string(registers) : text_of(*operand); }
};

std::optional<ScalarRead> scalar_read(const OperandSpec& spec, const Operand& operand) {
  if (operand.kind == Is::registers) {
    // m0 reaches the lane select without using the constant bus.
    const bool is_free =
        spec.role == Access::Role::lane_select && operand.registers.first == scalar::m0;
    if (operand.registers.file != File::scalar || is_free ||
        operand.registers.first == scalar::lds_direct) {
      return std::nullopt;
    }
    return ScalarRead{.operand = &operand, .registers = operand.registers};
  }
  if (!spec.has(Trait::literal)) {
    return std::nullopt;
  }
  if (operand.kind != Is::integer && operand.kind != Is::real) {
    return ScalarRead{.source = ScalarRead::Source::symbol, .operand = &operand};
  }
  const auto constant = encode_constant(operand, spec);
  if (!constant || (constant->is_inline && spec.has(Trait::inline_constant))) {
    return std::nullopt;
  }
  return ScalarRead{
      .source = ScalarRead::Source::literal, .operand = &operand, .literal = constant->bits};
}

std::vector<ScalarRead> scalar_reads(const Attempt& attempt) {
  std::vector<ScalarRead> reads;
  for (const Access& access : attempt.shape.implicit) {
    if (access.is_read) {
      reads.push_back({.registers = access.registers});
    }
  }
  for (const auto& [spec, operand] : attempt.operands) {
    if (!spec->is_read) {
      continue;
    }
    if (operand == nullptr && spec->has(Trait::vcc)) {
      reads.insert(reads.begin(), {.registers = Registers{File::scalar, scalar::vcc, 2}});
    } else if (const auto read = operand != nullptr ? scalar_read(*spec, *operand) : std::nullopt) {
      reads.push_back(*read);
    }
  }
  return reads;
}

void require_one(Attempt& attempt, const std::vector<ScalarRead>& reads, std::string_view rule) {
  for (const ScalarRead& read : reads) {
    if (&read != reads.data() && read.operand != nullptr && !read.is_same(reads[0])) {
      refuse(attempt, *read.operand,
             fmt::format("{} reads both {} and {}, but {}", attempt.instruction.mnemonic,
                         reads[0].text(), read.text(), rule));
      return;
    }
  }
}

void check_register_files(Attempt& attempt) {
  const BoundOperand* first = nullptr;
  for (const BoundOperand& bound : attempt.operands) {
    if (!bound.spec->has(Trait::tied) || bound.operand->kind != Is::registers ||
        bound.operand->registers.file == File::scalar) {
      continue;
    }
    first = first != nullptr ? first : &bound;
    if (bound.operand->registers.file != first->operand->registers.file) {
      refuse(attempt, *bound.operand,
             fmt::format("{} and {} of {} must both be VGPRs or both be AGPRs", first->spec->name,
                         bound.spec->name, attempt.instruction.mnemonic));
    }
  }
}

/// A result of more than four registers is written while C is still being read.
void check_accumulator(Attempt& attempt) {
  for (const auto& [spec, operand] : attempt.operands) {
    if (spec->role != Access::Role::matrix_c || operand->kind != Is::registers) {
      continue;
    }
    const Registers& d = attempt.operands[0].operand->registers;
    const Registers& c = operand->registers;
    if (d.count <= 4 || c == d || !c.overlaps(d)) {
      continue;
    }
    std::string message = fmt::format(
        "c of {} must either be the same registers as d or not overlap it, but {} partly overlaps "
        "{}",
        attempt.instruction.mnemonic, to_string(c), to_string(d));
    if (attempt.shape.rules.has(Rule::unchecked_overlap)) {
      attempt.warn({FindingKind::operand, std::move(message), operand->column});
    } else {
      refuse(attempt, *operand, std::move(message));
    }
  }
}

}  // namespace

void check_rules(Attempt& attempt) {
  check_register_files(attempt);
  switch (attempt.shape.unit) {
    case Unit::salu: {
      auto literals = scalar_reads(attempt);
      std::erase_if(literals, [](const ScalarRead& read) { return read.is_register(); });
      require_one(attempt, literals, "an instruction has room for only one literal");
      break;
    }
    case Unit::valu:
    case Unit::transcendental:
    case Unit::dot:
      require_one(attempt, scalar_reads(attempt),
                  "the constant bus carries only one SGPR or literal; move the other to a VGPR");
      break;
    case Unit::matrix:
      check_accumulator(attempt);
      break;
    default:
      break;
  }
}

}  // namespace warpsmith::amdgcn::spec
