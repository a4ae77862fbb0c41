// Validates one operand against its entry in a form.
#include <bit>

#include <fmt/format.h>

#include "amdgcn/checker/attempt.hpp"

namespace warpsmith::amdgcn::spec {
namespace {

using Is = Operand::Kind;

/// Empty if the operand is valid. Otherwise a remark for the end of the message, which may be "".
using Fault = std::optional<std::string>;

Fault fault_unless(bool is_right, const char* remark = "") {
  return is_right ? Fault() : Fault(remark);
}

int width_of(const Attempt& attempt, const OperandSpec& spec) {
  if (spec.has(Trait::by_dmask)) {
    const auto dmask = static_cast<unsigned>(attempt.value_of("dmask") & 15);
    const int channels = std::max(std::popcount(dmask), 1);
    return attempt.modifier("d16") != nullptr ? (channels + 1) / 2 : channels;
  }
  if (spec.has(Trait::by_cbsz) || spec.has(Trait::by_blgp)) {
    // A lane holds 32 elements, so it needs as many registers as an element has bits.
    return element_bits(attempt.value_of(spec.has(Trait::by_cbsz) ? "cbsz" : "blgp"));
  }
  return spec.width;
}

/// src_scc and similar names are read-only values, allowed at any width wherever a constant is.
Fault check_scalar_value(const OperandSpec& spec, const Registers& registers) {
  if (registers.first == scalar::lds_direct || registers.first == scalar::null) {
    return "this GPU does not have it";
  }
  const bool is_aperture = registers.first < scalar::pops_exiting_wave_id;
  return fault_unless(spec.has(Trait::inline_constant) || spec.has(Trait::mask) ||
                      (spec.has(Trait::s) && spec.width == 1 && !is_aperture));
}

Fault check_scalar(const OperandSpec& spec, const Registers& registers) {
  const int first = registers.first;
  if (first >= scalar::shared_base || first == scalar::null) {
    return check_scalar_value(spec, registers);
  }
  if (spec.has(Trait::vcc)) {
    return fault_unless(first == scalar::vcc && registers.count == 2);
  }
  if (!spec.has(Trait::s) || registers.count != spec.width) {
    return "";
  }
  if (first % std::min(spec.width, 4) != 0) {
    return registers.count == 2 ? "a pair of SGPRs must start at an even register"
                                : "four or more SGPRs must start at a multiple of 4";
  }
  return fault_unless((!spec.has(Trait::no_m0) || first != scalar::m0) &&
                          (!spec.has(Trait::no_exec) || first < scalar::exec) &&
                          (!spec.has(Trait::no_exec_hi) || first != scalar::exec + 1),
                      "this field cannot name that register");
}

Fault check_vector(const Attempt& attempt, const OperandSpec& spec, const Registers& registers,
                   int width) {
  const bool is_right_width =
      registers.count == width || (spec.has(Trait::one_or_two) && registers.count <= 2) ||
      (spec.has(Trait::or_fewer) && registers.count >= 1 && registers.count < width);
  if (!spec.has(registers.file == File::vgpr ? Trait::v : Trait::a) || !is_right_width) {
    return "";
  }
  if (attempt.gpu == Gpu::gfx908) {
    const bool has_agprs = attempt.shape.unit == Unit::matrix || !spec.has(Trait::v);
    return fault_unless(registers.file == File::vgpr || has_agprs,
                        "on gfx908, memory instructions cannot use AGPRs");
  }
  const bool is_aligned =
      spec.has(Trait::even) || (registers.count > 1 && !spec.has(Trait::unaligned));
  return fault_unless(!is_aligned || registers.first % 2 == 0, "it must start at an even register");
}

// A literal has 32 bits. Only an instruction on signed integers extends its sign.
void warn_of_extension(Attempt& attempt, const Operand& operand, std::uint64_t literal) {
  const std::int64_t read = extends_sign_of_literal(attempt.spelling)
                                ? static_cast<std::int32_t>(literal)
                                : static_cast<std::int64_t>(literal);
  if (read != operand.integer) {
    attempt.warn({FindingKind::operand,
                  fmt::format("a literal has only 32 bits, so {} reads {} as {:#018x}; put the "
                              "number in a pair of registers",
                              attempt.instruction.mnemonic, text_of(operand),
                              static_cast<std::uint64_t>(read)),
                  operand.column});
  }
}

Fault check_lds_direct(const Attempt& attempt, const OperandSpec& spec) {
  const bool is_plain =
      attempt.shape.encoding == Encoding::e32 || attempt.shape.encoding == Encoding::e64;
  const bool is_reversed =
      attempt.spelling.find("rev_") != std::string_view::npos && attempt.spelling != "v_bfrev_b32";
  return fault_unless(spec.name == "src0" && spec.has(Trait::v) && !spec.is_written &&
                          spec.width == 1 && is_plain && !is_reversed,
                      "it can only be a plain, 32-bit first source of a vector instruction");
}

Fault check_constant(Attempt& attempt, const OperandSpec& spec, const Operand& operand) {
  if (!spec.has(Trait::inline_constant) && !spec.has(Trait::literal)) {
    return "";
  }
  const auto constant = encode_constant(operand, spec);
  if (!constant) {
    return "the operand's type cannot hold that value";
  }
  if (!constant->is_inline && !spec.has(Trait::literal)) {
    return "the inline constants are -16 to 64, 1/(2 pi), and 0.5, 1.0, 2.0 and 4.0 of either sign";
  }
  if (!constant->is_inline && spec.type == Type::b64) {
    warn_of_extension(attempt, operand, constant->bits);
  }
  if (constant->loses_low_half) {
    attempt.warn(
        {FindingKind::operand,
         fmt::format("a literal holds only the high 32 bits of an f64, so {} loses the rest",
                     text_of(operand)),
         operand.column});
  }
  return std::nullopt;
}

Fault check_source_modifiers(const OperandSpec& spec, const Operand& operand) {
  const bool is_constant = operand.kind == Is::integer || operand.kind == Is::real;
  const bool folds = is_constant && spec.has(Trait::folds);
  if (operand.is_negated && !folds && !spec.has(Trait::neg)) {
    return "it cannot be negated here";
  }
  if (operand.is_absolute && !folds && !spec.has(Trait::abs)) {
    return "it takes no absolute value here";
  }
  return fault_unless(!operand.is_sign_extended || spec.has(Trait::sext), "it takes no sext here");
}

Fault check_kind(Attempt& attempt, const OperandSpec& spec, const Operand& operand, int width) {
  switch (operand.kind) {
    case Is::registers:
      if (attempt.gpu == Gpu::gfx908 &&
          operand.registers == Registers{File::scalar, scalar::lds_direct}) {
        return check_lds_direct(attempt, spec);
      }
      return operand.registers.file == File::scalar
                 ? check_scalar(spec, operand.registers)
                 : check_vector(attempt, spec, operand.registers, width);
    case Is::integer:
    case Is::real:
      return check_constant(attempt, spec, operand);
    case Is::name:
    case Is::symbolic:
      if (spec.has(Trait::off)) {
        return fault_unless(operand.kind == Is::name && operand.name == "off");
      }
      // A relocation fills a whole 32-bit literal.
      return fault_unless(spec.has(Trait::literal) && spec.has(Trait::inline_constant) &&
                          (spec.type == Type::b32 || spec.type == Type::f32));
    default:
      return "";
  }
}

}  // namespace

int element_bits(std::int64_t format) {
  if (format == 2 || format == 3) {
    return 6;
  }
  return format == 4 ? 4 : 8;
}

void check_operand(Attempt& attempt, const OperandSpec& spec, const Operand& operand) {
  const int width = width_of(attempt, spec);
  Fault fault;
  if (spec.values.syntax != Syntax::none) {
    fault = fault_unless(accepts(spec.values, operand, attempt.gpu));
    check_encodable(attempt, FindingKind::operand, spec.name, spec.values, operand);
  } else {
    fault = check_kind(attempt, spec, operand, width);
    fault = fault ? fault : check_source_modifiers(spec, operand);
  }
  if (!fault && spec.has(Trait::one_or_two) && operand.registers.count != width) {
    attempt.warn({FindingKind::operand,
                  fmt::format("{} of {} should be {}, not {}; the assembler accepts this, but "
                              "encodes only the number of the first register",
                              spec.name, attempt.instruction.mnemonic,
                              expectation(spec, width, attempt.gpu), text_of(operand)),
                  operand.column});
  }
  if (fault) {
    attempt.refuse({FindingKind::operand,
                    fmt::format("{} of {} must be {}, not {}{}{}", spec.name,
                                attempt.instruction.mnemonic, expectation(spec, width, attempt.gpu),
                                text_of(operand), fault->empty() ? "" : ": ", *fault),
                    operand.column},
                   fault->empty() ? 3 : 2);
  }
}

}  // namespace warpsmith::amdgcn::spec
