#include "amdgcn/builder/formats.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "amdgcn/analysis/kernels.hpp"
#include "amdgcn/checker/number_kinds.hpp"
#include "support/expr/expr_node.hpp"

namespace warpsmith::amdgcn {
namespace {

// The same mnemonics mean the fnuz formats on gfx942 and the OCP ones on gfx950, whose values
// differ by a factor of two.
void require_own_fp8_format(const Call& call, Gpu gpu) {
  if (!uses_fp8(call.mnemonic)) {
    return;
  }
  const bool wants_fnuz = target_of(gpu).has_fnuz_floats();
  for (const Value& operand : call.operands) {
    if (is_8_bit_float(operand.type) && is_fnuz(operand.type) != wants_fnuz && !operand.is_bits) {
      throw Error(FindingKind::operand,
                  fmt::format("on {}, {} works on {}, and an operand is {}; convert it with cast",
                              to_string(gpu), call.mnemonic,
                              wants_fnuz ? "e4m3fnuz or e5m2fnuz" : "e4m3 or e5m2",
                              to_string(operand.type)),
                  call.where);
    }
  }
}

// An operand given as text goes to the assembler unchecked.
bool is_number(const Value& value) {
  return !value.is_bits && (value.kind == Value::Kind::integer || value.kind == Value::Kind::real);
}

bool is_typed(const Value& value) {
  return !value.is_bits && value.kind == Value::Kind::typed;
}

}  // namespace

void require_own_formats(const Call& call, const Instruction& instruction, const Match& match,
                         Gpu gpu) {
  require_own_fp8_format(call, gpu);
  const auto refuse = [&](const NumberUse& use, std::string_view given, std::string_view cure) {
    throw Error(FindingKind::operand,
                fmt::format("{}, but is {}; {}, or pass its bits with as_bits", use.describe(match),
                            given, cure),
                call.where);
  };
  for (const NumberUse& use : misread_constants(instruction, match, gpu)) {
    if (use.operand < call.operands.size() && is_number(call.operands[use.operand])) {
      const bool wants_real = is_float(use.type);
      refuse(use, wants_real ? "an integer" : "a real number",
             wants_real ? "write it with a decimal point" : "write an integer");
    }
  }
  if (std::ranges::none_of(call.operands, is_typed)) {
    return;
  }
  for (const NumberUse& use : number_uses(instruction, match, gpu)) {
    const Value& value = use.operand < call.operands.size() ? call.operands[use.operand] : off;
    if (is_typed(value) && use.misreads(value.type)) {
      refuse(use, to_string(value.type), "convert it with cast");
    }
  }
}

}  // namespace warpsmith::amdgcn
