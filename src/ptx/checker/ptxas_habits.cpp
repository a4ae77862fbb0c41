#include "ptx/checker/ptxas_habits.hpp"

#include <algorithm>

#include "support/bits.hpp"
#include "support/register_types.hpp"

namespace warpsmith::ptx {
namespace {

using Class = ScalarFacts::Class;

bool is_register_element(const ScalarFacts& given) {
  return given.of == Class::reg || given.of == Class::special;
}

Type type_in_vector(const ScalarFacts& given) {
  switch (given.of) {
    case Class::integer:
      return s64;
    case Class::special:
      return given.type == pred ? pred : bits_type(size_of(given.type));
    case Class::single:
      return f32;
    case Class::real:
    case Class::any_real:
      return f64;
    default:
      return given.type;
  }
}

bool can_be_neighbours(const ScalarFacts& a, const ScalarFacts& b) {
  const Type left = type_in_vector(a);
  const Type right = type_in_vector(b);
  if (is_bits(left) || is_bits(right) || left == right) {
    return true;
  }
  if (is_float(left) && is_float(right)) {
    return (is_literal(a) || is_literal(b)) && left != f16x2 && right != f16x2;
  }
  return is_integer(left) && is_integer(right);
}

}  // namespace

bool is_literal(const ScalarFacts& given) {
  return given.of == Class::integer || given.of == Class::single || given.of == Class::real ||
         given.of == Class::any_real;
}

bool can_share_vector(std::span<const ScalarFacts> parts, Rigor rigor) {
  const auto sized = std::ranges::find_if(parts, is_register_element);
  const ScalarFacts* previous = nullptr;
  for (const ScalarFacts& part : parts) {
    if (part.of == Class::sink) {
      continue;
    }
    if ((is_register_element(part) && size_of(part.type) != size_of(sized->type)) ||
        (previous != nullptr && !can_be_neighbours(*previous, part))) {
      return false;
    }
    const bool is_looked_past = rigor == Rigor::manual && is_bits(type_in_vector(part));
    previous = is_looked_past ? previous : &part;
  }
  return true;
}

bool is_mixed_vector(std::span<const ScalarFacts> parts) {
  const auto first = std::ranges::find_if(parts, is_register_element);
  return first != parts.end() && std::ranges::any_of(parts, [&](const ScalarFacts& part) {
           return part.of != Class::sink && type_in_vector(part) != type_in_vector(*first);
         });
}

bool is_checked_again(const Match& match, const spec::Operand& wanted) {
  const Op op = match.form->op;
  if (op == Op::mma || match.form->name == "wmma.mma") {
    // Current GPUs lack the products of small integers, so ptxas calls a function in their place.
    return wanted.direction == spec::Direction::in &&
           match.first_of(std::array{Mod::s4, Mod::u4, Mod::b1}) != Mod::none;
  }
  return op == Op::wmma || (op == Op::tcgen05 && match.form->name != "tcgen05.mma") ||
         op == Op::spcompress || op == Op::spdecompress;
}

// Only sm_70 and sm_75 have the m8n8k4 product of halves, so on later targets it is a call too.
bool refuses_special_element(const Match& match, const spec::Operand& wanted) {
  const bool is_volta_product = match.form->op == Op::mma &&
                                match.first_of(std::array{Mod::m8n8k4}) != Mod::none &&
                                match.type_of(wanted) != f64;
  return is_volta_product || is_checked_again(match, wanted);
}

bool old_ptxas_takes_braces(const Match& match, const spec::Operand& wanted) {
  const Op op = match.form->op;
  const Mod type = match.resolve(wanted.type);
  if (match.rigor != Rigor::old_ptxas || op == Op::atom || op == Op::red) {
    return false;
  }
  return type == Mod::bf16 || (type == Mod::bf16x2 && op != Op::tanh && op != Op::ex2);
}

bool moves_address(const Match& match) {
  const std::string_view name = match.form->name;
  const bool is_generic = match.first_of(std::array{Mod::shared, Mod::shared_cta}) == Mod::none;
  switch (match.form->op) {
    case Op::wmma:
    case Op::tcgen05:
    case Op::fabric:
    case Op::createpolicy:
      return true;
    case Op::ldmatrix:
    case Op::stmatrix:
      return is_generic;
    case Op::cp:
      return name == "cp.async.mbarrier.arrive" && is_generic;
    case Op::prefetch:
      return match.first_of(std::array{Mod::tensormap}) != Mod::none;
    case Op::tensormap:
      return name != "tensormap.cp_fenceproxy";
    default:
      return name == "st.bulk" || name == "multimem.red" || name.ends_with(".async");
  }
}

bool takes_integers_for_floats(const Match& match, const spec::Operand& wanted) {
  const Op op = match.form->op;
  const Type type = match.type_of(wanted);
  if (op == Op::mma || op == Op::wmma) {
    return type == f64 && (op == Op::mma || match.form->name == "wmma.mma");
  }
  const bool is_strict = op == Op::cvt || op == Op::wgmma ||
                         (op == Op::tex && wanted.direction == spec::Direction::in);
  const bool takes_halves = op == Op::tex || op == Op::atom;
  return (type == f32 || type == f64 || (type == f16 && takes_halves)) && !is_strict;
}

bool takes_single_for_register(const Match& match, const spec::Operand& wanted) {
  const Op op = match.form->op;
  const Type type = match.type_of(wanted);
  const bool is_packed = wanted.accepts(spec::Accepts::vector) || wanted.name == "metadata";
  return (op == Op::mma || op == Op::wgmma || op == Op::spdecompress) && is_packed &&
         wanted.direction == spec::Direction::in && (type == b32 || type == u32) &&
         match.resolve(wanted.type) != Mod::tf32;
}

bool passes_for_address(const Match& match, const spec::Operand& wanted, const ScalarFacts& given) {
  const bool is_copy = match.form->op == Op::cp;
  const bool is_tensor_copy = is_copy && match.form->name.ends_with(".tensor");
  const bool needs_64_bits = is_copy && !is_tensor_copy && wanted.name == "mbarrier";
  if (given.of == Class::integer) {
    return needs_64_bits;
  }
  if (given.of != Class::reg) {
    return is_tensor_copy && (given.of == Class::single || given.of == Class::real ||
                              (given.of == Class::variable && given.space == Space::shared));
  }
  return given.type != pred && given.sign == 0 && (!needs_64_bits || size_of(given.type) == 8);
}

bool refuses_literal_predicate(const Match& match) {
  const Op op = match.form->op;
  return (op == Op::set || op == Op::setp) &&
         match.first_of(std::array{Mod::bf16, Mod::bf16x2}) != Mod::none;
}

bool overlooks_packed_halves(const Match& match, const spec::Operand& wanted, bool is_scalar) {
  const Op op = match.form->op;
  if ((op == Op::wgmma && wanted.name == "a") ||
      ((op == Op::bar || op == Op::barrier) && wanted.direction != spec::Direction::in)) {
    return true;
  }
  if (!is_scalar && op != Op::tex && op != Op::tld4) {
    return false;
  }
  const Mod named = match.resolve(wanted.type);
  const Type type = match.type_of(wanted);
  const bool is_packed_integer =
      named == Mod::u16x2 || named == Mod::s16x2 || named == Mod::u8x4 || named == Mod::s8x4;
  const std::string_view name = match.form->name;
  const bool is_video = name.starts_with("vset") ? wanted.name == "a" || wanted.name == "b"
                                                 : name.starts_with('v') && name != "vote";
  const bool has_instruction_type = wanted.type.slot >= 0 || is_video || name == "cvt.pack";
  return has_instruction_type && (is_integer(type) || type == pred || is_packed_integer) &&
         name != "redux";
}

}  // namespace warpsmith::ptx
