#include "amdgcn/checker/number_kinds.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include "amdgcn/checker/attempt.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

// The b32 of a word of a mnemonic stands for all that is neither an integer nor a wide float.
std::optional<Type> type_in(std::string_view word) {
  for (const Type type : {bf16, f16, f32, f64}) {
    if (word.ends_with(to_string(type))) {
      return type;
    }
  }
  if (word.size() < 2 || !is_digit(word.back()) || is_digit(word[0])) {
    return std::nullopt;
  }
  return (word[0] == 'i' || word[0] == 'u') && is_digit(word[1]) ? s32 : b32;
}

// A mnemonic names its result's type and then its sources', as in v_cvt_f32_u32, or one for both.
struct NamedTypes {
  explicit NamedTypes(std::string_view mnemonic) {
    for (const std::string_view word : split(mnemonic, '_')) {
      const bool is_verb = word.starts_with("dot") || word.starts_with("pk") ||
                           word.starts_with("scale") || word.ends_with('3');
      if (const std::optional<Type> type = is_verb ? std::nullopt : type_in(word)) {
        result = source ? result : *type;
        source = type;
      }
    }
  }

  Type result = b32;
  std::optional<Type> source;
};

Type float_type_of(const spec::OperandSpec& operand) {
  constexpr std::array by_spec_type = {b32, f16, bf16, b32, f32, b32, f64, b32, f16, bf16, f32};
  return by_spec_type.at(static_cast<std::size_t>(operand.type));
}

// b32 if it is mere bits.
Type type_of(const spec::OperandSpec& operand, const Match& match, const NamedTypes& named) {
  using Role = Access::Role;
  const Type source = named.source.value_or(b32);
  if (operand.has(spec::Trait::mask) || operand.has(spec::Trait::vcc) ||
      (named.result == b32 && source == b32)) {
    return b32;
  }
  if (match.unit == Unit::lds || match.unit == Unit::global || match.unit == Unit::flat) {
    return operand.role == Role::data ? source : b32;
  }
  if (operand.role == Role::result || operand.role == Role::matrix_c) {
    return match.name.find("cmp") == std::string_view::npos ? named.result : b32;
  }
  if (match.unit == Unit::matrix) {
    return operand.width > 1 || size_of(source) >= 4 ? source : b32;
  }
  if (is_float(float_type_of(operand))) {
    return float_type_of(operand);
  }
  return source == s32 || match.name.starts_with("v_ldexp") ? s32 : b32;
}

Type element_of(Type type) {
  if (type == f16x2) {
    return f16;
  }
  return type == bf16x2 ? bf16 : type;
}

// The integers below this are the bits of subnormal numbers. An f64's literal is its high half.
std::int64_t least_normal_bits(Type type) {
  if (size_of(type) == 2) {
    return 1 << (type == bf16 ? 7 : 10);
  }
  return 1 << (type == f32 ? 23 : 20);
}

bool is_nonzero_number(const Operand& operand) {
  return (operand.kind == Operand::Kind::real && operand.real != 0) ||
         (operand.kind == Operand::Kind::integer && operand.integer != 0);
}

bool is_misread(const Operand& operand, Type type) {
  if (!is_nonzero_number(operand) || is_float(type) == (operand.kind == Operand::Kind::real)) {
    return false;
  }
  return !is_float(type) ||
         (operand.integer > -least_normal_bits(type) && operand.integer < least_normal_bits(type));
}

}  // namespace

bool NumberUse::misreads(Type given) const {
  if (is_float(given)) {
    return size_of(given) > 1 && element_of(given) != type;
  }
  return is_integer(given) && is_float(type) && !is_packed;
}

std::string NumberUse::describe(const Match& match) const {
  return fmt::format("operand {} of {} is read as {}", operand + 1, match.name,
                     is_float(type) ? to_string(type) : "an integer");
}

std::vector<NumberUse> number_uses(const Instruction& instruction, const Match& match, Gpu gpu) {
  const auto has = [&](std::string_view part) {
    return match.name.find(part) != std::string_view::npos;
  };
  // In v_fma_mix, modifiers say which sources are f16.
  if (match.form == nullptr || has("_mix")) {
    return {};
  }
  const NamedTypes named(match.name);
  const bool has_packed = has("_pk") || has("_pack") || has("_dot") || match.unit == Unit::matrix;
  std::vector<NumberUse> uses;
  const spec::Attempt attempt = spec::try_form(instruction, *match.form, gpu);
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const auto bound =
        std::ranges::find(attempt.operands, &instruction.operands[i], &spec::BoundOperand::operand);
    const Type type = bound == attempt.operands.end() ? b32 : type_of(*bound->spec, match, named);
    if (type != b32) {
      uses.push_back({i, type, has_packed && size_of(type) == 2});
    }
  }
  return uses;
}

std::vector<NumberUse> misread_constants(const Instruction& instruction, const Match& match,
                                         Gpu gpu) {
  if (std::ranges::none_of(instruction.operands, is_nonzero_number)) {
    return {};
  }
  std::vector<NumberUse> uses = number_uses(instruction, match, gpu);
  std::erase_if(uses, [&](const NumberUse& use) {
    return !is_misread(instruction.operands[use.operand], use.type);
  });
  return uses;
}

}  // namespace warpsmith::amdgcn
