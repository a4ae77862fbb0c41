#include "interp/amdgcn/decoder.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

namespace spec = amdgcn::spec;
using Is = amdgcn::Operand::Kind;

bool has_implicit(const amdgcn::Match& match, int scalar, bool amdgcn::Access::* direction) {
  return std::ranges::any_of(match.accesses, [&](const amdgcn::Access& access) {
    return access.role == amdgcn::Access::Role::implicit && access.registers.first == scalar &&
           access.*direction;
  });
}

bool is_mask(const BoundOperand& bound) {
  return bound.spec->has(spec::Trait::mask) || bound.spec->has(spec::Trait::vcc);
}

}  // namespace

Bits Source::whole(const Wave& wave, unsigned lane, int offset) const {
  switch (kind) {
    case Kind::vector:
      return wave.vector(first + offset, count, lane);
    case Kind::scalar:
      return wave.scalar(first, count);
    case Kind::mask:
      return wave.scalar(first, count) >> lane & 1U;
    default:
      return constant;
  }
}

Bits Source::modified(Bits bits) const {
  bits = bits >> shift & low_bits(width);
  bits = is_sign_extended ? static_cast<Bits>(sign_extended(bits, width)) : bits;
  const Bits sign = Bits{1} << (8 * size_of(type) - 1);
  return (is_absolute ? bits & ~sign : bits) ^ (is_negated ? sign : 0);
}

Bits Source::value(const Wave& wave, unsigned lane) const {
  return modified(whole(wave, lane, 0));
}

void Source::read(const Wave& wave, Lanes& values, unsigned lanes, int offset) const {
  if (kind == Kind::constant || kind == Kind::scalar) {
    std::fill_n(values.begin(), lanes, value(wave));
    return;
  }
  for (unsigned lane = 0; lane < lanes; ++lane) {
    values[lane] = whole(wave, lane, offset);
  }
  if (width < 64 || is_absolute || is_negated) {
    std::ranges::transform(values, values.begin(), [&](Bits bits) { return modified(bits); });
  }
}

Type type_of(const BoundOperand& bound) {
  // In the order of `spec::Type`.
  constexpr std::array types = {b16, f16, bf16, b32, f32, b64, f64, b16, f16, bf16, f32};
  return types.at(static_cast<std::size_t>(bound.spec->type));
}

Decoder::Decoder(Image& image, std::uint32_t step, RegisterFile registers)
    : image(image),
      index(step),
      step_(image.program.steps[step]),
      registers_(registers),
      attempt_(spec::try_form(step_.instruction, *step_.match.form, image.program.gpu)) {}

void Decoder::unsupported(std::string_view what) const {
  throw Error(FindingKind::unsupported, fmt::format("the CPU device does not run '{}'{}{}", name(),
                                                    what.empty() ? "" : " with ", what));
}

bool Decoder::reads_implicitly(int scalar) const {
  return has_implicit(match(), scalar, &amdgcn::Access::is_read);
}

bool Decoder::writes_implicitly(int scalar) const {
  return has_implicit(match(), scalar, &amdgcn::Access::is_written);
}

const BoundOperand* Decoder::find(std::string_view operand) const {
  const auto found = std::ranges::find_if(operands(), [&](const BoundOperand& bound) {
    return bound.spec->name == operand && bound.operand != nullptr && bound.operand->name != "off";
  });
  return found == operands().end() ? nullptr : &*found;
}

Range Decoder::range(const BoundOperand& bound) const {
  if (bound.operand == nullptr) {
    return {true, amdgcn::scalar::vcc, 2};
  }
  const amdgcn::Registers& named = bound.operand->registers;
  if (named.file == amdgcn::File::scalar) {
    const bool is_special = named.first == amdgcn::scalar::pops_exiting_wave_id ||
                            named.first == amdgcn::scalar::lds_direct;
    if (is_special) {
      unsupported(to_string(named));
    }
    return {true, named.first, named.first < 128 ? named.count : bound.spec->width};
  }
  const bool is_agpr = named.file == amdgcn::File::agpr;
  const int first = named.first + (is_agpr ? registers_.vgprs : 0);
  if (first + named.count > registers_.total) {
    throw Error(FindingKind::out_of_bounds,
                fmt::format("{} is beyond the registers that the kernel's descriptor allocates",
                            to_string(named)));
  }
  return {false, first, named.count};
}

Bits Decoder::constant_of(const BoundOperand& bound) const {
  amdgcn::Operand operand = *bound.operand;
  if (operand.unresolved) {
    operand.kind = Is::integer;
    operand.integer = image.resolve(*operand.unresolved, index);
  }
  if (bound.spec->values.syntax != spec::Syntax::none) {
    return operand.integer;
  }
  const spec::Constant constant = spec::encode_constant(operand, *bound.spec).value();
  if (constant.is_inline) {
    return constant.bits;
  }
  // A literal has 32 bits: the high half of an f64, and the low half of an integer.
  const Type type = type_of(bound);
  if (type == b64 && spec::extends_sign_of_literal(name())) {
    return sign_extended(constant.bits, 32);
  }
  return type == f64 ? constant.bits << 32U : constant.bits;
}

Source Decoder::source(const BoundOperand& bound) const {
  Source source;
  source.type = type_of(bound);
  const bool is_constant = bound.operand != nullptr && bound.operand->kind != Is::registers;
  if (is_constant) {
    source.constant = constant_of(bound);
  } else {
    const Range registers = range(bound);
    const Source::Kind scalar = is_mask(bound) ? Source::Kind::mask : Source::Kind::scalar;
    source.kind = registers.is_scalar ? scalar : Source::Kind::vector;
    source.first = registers.first;
    source.count = std::min(registers.count, 2);
  }
  if (bound.operand != nullptr && !(is_constant && bound.spec->has(spec::Trait::folds))) {
    source.is_absolute = bound.operand->is_absolute;
    source.is_negated = bound.operand->is_negated;
    source.is_sign_extended = bound.operand->is_sign_extended;
  }
  return source;
}

Source Decoder::source(std::string_view operand) const {
  const BoundOperand* bound = find(operand);
  return bound != nullptr ? source(*bound) : Source();
}

std::uint32_t Decoder::label() const {
  const auto found = image.program.labels.find(instruction().operands.back().name);
  if (found == image.program.labels.end()) {
    unsupported("a number in place of a label");
  }
  return static_cast<std::uint32_t>(found->second);
}

const amdgcn::Operand* Decoder::take(std::string_view modifier) {
  return taken_.emplace_back(attempt_.modifier(modifier));
}

std::int64_t Decoder::take_number(std::string_view modifier, std::int64_t absent) {
  const amdgcn::Operand* given = take(modifier);
  return given != nullptr ? given->arguments.at(0).integer : absent;
}

std::string_view Decoder::take_word(std::string_view modifier, std::string_view absent) {
  const amdgcn::Operand* given = take(modifier);
  if (given == nullptr) {
    return absent;
  }
  const auto known =
      std::ranges::find(attempt_.shape.modifiers, modifier, &spec::ModifierSpec::name);
  return spec::word_of(known->values, given->arguments.at(0));
}

unsigned Decoder::take_bits(std::string_view modifier, unsigned absent) {
  const amdgcn::Operand* given = take(modifier);
  unsigned bits = absent;
  for (std::size_t i = 0; given != nullptr && i < given->arguments.at(0).arguments.size(); ++i) {
    bits = (bits & ~(1U << i)) | (given->arguments[0].arguments[i].integer != 0 ? 1U << i : 0);
  }
  return bits;
}

void Decoder::finish() const {
  for (const amdgcn::Operand* modifier : attempt_.modifiers) {
    // Cache hints are ignored, since there is no cache.
    constexpr std::array hints = {"glc", "slc", "scc", "sc0", "sc1", "nt"};
    const bool is_idle = contains(hints, modifier->name) || modifier->name.starts_with("no");
    if (!is_idle && !contains(taken_, modifier)) {
      unsupported(modifier->name);
    }
  }
}

}  // namespace warpsmith::interp::gcn
