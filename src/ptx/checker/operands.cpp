#include "ptx/checker/operands.hpp"

#include <algorithm>
#include <bit>

#include "ptx/checker/ptxas_habits.hpp"
#include "support/affixes.hpp"
#include "support/bits.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Class = ScalarFacts::Class;
using spec::Accepts;

// A pattern consists of letters and digits. `[01]` and `[0-3]` each match one character.
bool matches_pattern(std::string_view text, std::string_view pattern) {
  for (const char c : text) {
    const std::string_view wanted =
        pattern.substr(0, pattern.starts_with('[') ? pattern.find(']') + 1 : 1);
    pattern.remove_prefix(wanted.size());
    const bool is_range = wanted.size() == 5 && wanted[2] == '-';
    if (is_range ? c < wanted[1] || c > wanted[3] : !contains(wanted, c)) {
      return false;
    }
  }
  return pattern.empty();
}

class OperandTest {
 public:
  OperandTest(const Match& match, const spec::Operand& wanted)
      : match_(match), wanted_(wanted), type_(match.type_of(wanted)) {}

  bool fits(const OperandFacts& given) const {
    const std::span<const ScalarFacts> parts = given.parts;
    switch (given.shape) {
      case Shape::scalar:
        return lone_scalar_fits(parts[0]);
      case Shape::vector:
        return accepts(Accepts::reg) && takes_braces() && vector_fits(parts);
      case Shape::pair:
        return accepts(Accepts::pair) && pair_fits(parts);
      case Shape::address:
        return address_fits(given);
      case Shape::tensor:
        return is_only_fields() ? !given.has_braces && fields_fit(given.parts) : tensor_fits(given);
      case Shape::list:
        return accepts(Accepts::list);
    }
    return false;
  }

  bool element_fits(const ScalarFacts& given) const {
    if (given.of == Class::sink) {
      return accepts(Accepts::sink) || (is_lenient() && is_output());
    }
    if (accepts(Accepts::tensor | Accepts::texture | Accepts::surface)) {
      return coordinate_fits(given);
    }
    const bool is_register = given.of == Class::reg || (given.of == Class::special &&
                                                        !refuses_special_element(match_, wanted_));
    if (!is_register || !is_lenient()) {
      return is_plain(given) && given.of != Class::variable && scalar_fits(given);
    }
    const bool is_taken_for_bits =
        given.of == Class::special ||
        (is_integer(given.type) && takes_integers_for_floats(match_, wanted_));
    return is_plain(given) &&
           type_fits(is_taken_for_bits ? bits_type(size_of(given.type)) : given.type);
  }

 private:
  bool accepts(Accepts classes) const { return match_.accepts(wanted_, classes); }
  bool is_lenient() const { return match_.rigor != Rigor::manual; }
  bool is_output() const { return wanted_.direction != spec::Direction::in; }

  static bool is_plain(const ScalarFacts& given) {
    return given.sign == 0 && !given.is_displaced && given.selector.empty();
  }

  bool takes_braces() const {
    if (accepts(Accepts::vector)) {
      return !is_scalar() || match_.form->name != "multimem.red";
    }
    return accepts(Accepts::braced) || old_ptxas_takes_braces(match_, wanted_);
  }

  bool is_matrix_product() const {
    return match_.form->op == Op::mma || match_.form->name == "wmma.mma";
  }

  // With no `.v2` or `.v4`, a load or a store takes a scalar.
  bool is_scalar() const {
    const int slot = wanted_.count.slot;
    return !accepts(Accepts::vector) || (slot >= 0 && match_.in_slot(slot) == Mod::none);
  }

  bool needs_bits() const { return spec::modifier(match_.resolve(wanted_.type)).needs_bits; }

  bool type_fits(Type held) const {
    if (accepts(Accepts::unchecked)) {
      return held == pred ? is_scalar() && !is_output() : size_of(held) == size_of(type_);
    }
    if (is_lenient() && held == f16x2 && overlooks_packed_halves(match_, wanted_, is_scalar())) {
      held = type_ == pred ? pred : b32;
    }
    return needs_bits() || accepts(Accepts::untyped)
               ? held == type_
               : register_holds(held, type_, accepts(Accepts::wider));
  }

  bool selector_fits(std::string_view selector) const {
    return selector.empty() ||
           (accepts(Accepts::selected) &&
            std::ranges::any_of(split(wanted_.selectors, '|'), [&](std::string_view pattern) {
              return matches_pattern(selector, pattern);
            }));
  }

  bool sign_fits(const ScalarFacts& given) const {
    if (given.sign != '!') {
      return given.sign == 0 || accepts(Accepts::minus);
    }
    return !is_output() && (type_ == pred || (given.type == pred && accepts(Accepts::unchecked)));
  }

  bool register_fits(const ScalarFacts& given) const {
    if (!accepts(Accepts::reg | Accepts::pair) || !sign_fits(given) ||
        !selector_fits(given.selector)) {
      return false;
    }
    if (given.is_displaced) {  // ptxas treats `%r+4` as an address, and ignores its size.
      return is_lenient() && !is_output() && given.type != pred && type_ != pred &&
             (is_bits(given.type) || is_bits(type_) || is_float(given.type) == is_float(type_));
    }
    return type_fits(given.type);
  }

  bool integer_fits(std::int64_t value) const {
    const auto is_within = [&](const spec::ValueRange& range) {
      return value >= range.first && value <= range.last && (value - range.first) % range.step == 0;
    };
    if (accepts(Accepts::integer) || std::ranges::any_of(wanted_.ranges, is_within)) {
      return true;
    }
    if (accepts(Accepts::power_of_two)) {
      return std::has_single_bit(static_cast<std::uint64_t>(value));
    }
    if (!wanted_.ranges.empty() || !accepts(Accepts::imm) || is_float(type_) || needs_bits() ||
        (type_ == pred && refuses_literal_predicate(match_))) {
      return false;
    }
    return is_lenient() ||
           (type_ == pred ? value >= -1 && value <= 1 : fits_in_bytes(value, size_of(type_)));
  }

  bool real_fits(Class of) const {
    const bool is_unchecked = accepts(Accepts::unchecked) && size_of(type_) == 4 && !is_output();
    if (is_lenient() && of == Class::single &&
        (is_unchecked || takes_single_for_register(match_, wanted_))) {
      return true;
    }
    if (!accepts(Accepts::imm) || needs_bits()) {
      return false;
    }
    const bool is_same_size =
        (type_ == b32 && of != Class::real) || (type_ == b64 && of != Class::single);
    return type_ == f32 || type_ == f64 || is_same_size;
  }

  bool special_fits(const ScalarFacts& given) const {
    if (!accepts(Accepts::sreg) || !accepts(Accepts::reg) || is_float(type_)) {
      return false;
    }
    const bool is_narrowed =
        is_integer_or_bits(type_) && size_of(type_) < size_of(given.type) &&
        size_of(type_) >= size_of(spec::find_special_register(given.name)->narrowest);
    return is_narrowed || type_fits(given.type);
  }

  bool variable_fits(const ScalarFacts& given) const {
    if (!accepts(Accepts::var)) {
      return is_lenient() && given.is_displaced && !is_output() && accepts(Accepts::reg) &&
             is_integer_or_bits(type_);
    }
    const Space space = match_.space_of(wanted_);
    if (space != Space::generic && given.space != space) {
      return false;
    }
    const int least = given.space == Space::global ? 8 : 4;
    return size_of(type_) >= least || (is_lenient() && size_of(type_) == 2);
  }

  bool scalar_fits(const ScalarFacts& given) const {
    switch (given.of) {
      case Class::reg:
        return register_fits(given);
      case Class::integer:
        return integer_fits(given.value);
      case Class::single:
      case Class::real:
      case Class::any_real:
        return real_fits(given.of);
      case Class::special:
        return special_fits(given);
      case Class::variable:
        return variable_fits(given) || (accepts(Accepts::callees) && given.storage->is_array &&
                                        given.space != Space::shared);
      case Class::opaque:
        return accepts(Accepts::var) && size_of(type_) == 8;
      case Class::label:
        return accepts(Accepts::label);
      case Class::labels:
        return accepts(Accepts::labels);
      case Class::function:
        return accepts(Accepts::function) && (!accepts(Accepts::reg) || size_of(type_) >= 4);
      case Class::callees:
        return accepts(Accepts::callees);
      case Class::sink:
        return accepts(Accepts::sink);
    }
    return false;
  }

  bool lone_scalar_fits(const ScalarFacts& given) const {
    if (accepts(Accepts::address)) {
      return accepts(Accepts::bare) && passes_for_address(match_, wanted_, given);
    }
    if (accepts(Accepts::vector) && given.of == Class::sink) {
      return is_lenient() && match_.form->op == Op::atom && is_output();
    }
    if (accepts(Accepts::vector)) {
      const bool is_tolerated =
          accepts(given.of == Class::integer ? Accepts::integer : Accepts::bare);
      return (is_scalar() || is_tolerated) && scalar_fits(given);
    }
    return (accepts(Accepts::reg) || !accepts(Accepts::pair)) && scalar_fits(given);
  }

  // ptxas takes a vector whose elements differ in type for a vector of untyped bits.
  bool mixed_element_fits(const ScalarFacts& given) const {
    if (given.of == Class::sink) {
      return element_fits(given);
    }
    if (is_literal(given)) {
      return !is_output() && (given.of != Class::real || !is_checked_again(match_, wanted_));
    }
    ScalarFacts untyped = given;
    untyped.type = given.type == pred ? pred : bits_type(size_of(given.type));
    return element_fits(untyped);
  }

  // Where ptxas tolerates braces around a scalar, it does not count what is in them.
  bool length_fits(std::size_t length) const {
    const bool is_surface_access = match_.form->op == Op::suld || match_.form->op == Op::sust;
    const bool is_uncounted = overlap(wanted_.tolerated, Accepts::braced) || is_surface_access;
    return length == match_.count_of(wanted_) ||
           (is_lenient() && is_scalar() && is_uncounted && (length == 2 || length == 4));
  }

  bool vector_fits(std::span<const ScalarFacts> parts) const {
    const auto all_are = [&](Class of) {
      return std::ranges::all_of(parts, [&](const ScalarFacts& part) { return part.of == of; });
    };
    // A vector of only decimal literals has type f64, which a matrix instruction does not convert.
    if (type_ == f32 && is_matrix_product() && all_are(Class::real)) {
      return false;
    }
    if (!length_fits(parts.size()) || all_are(Class::sink) ||
        !can_share_vector(parts, match_.rigor)) {
      return false;
    }
    const bool is_untyped = is_lenient() && is_mixed_vector(parts);
    return std::ranges::all_of(parts, [&](const ScalarFacts& part) {
      return is_untyped ? mixed_element_fits(part) : element_fits(part);
    });
  }

  bool pair_fits(std::span<const ScalarFacts> parts) const {
    const ScalarFacts& second = parts.back();
    const bool is_predicate = second.of == Class::reg && second.type == pred && is_plain(second);
    const bool is_dropped =
        second.of == Class::sink && accepts(Accepts::sink) && parts[0].of != Class::sink;
    const std::span<const ScalarFacts> first = parts.first(parts.size() - 1);
    return (is_predicate || is_dropped) &&
           (accepts(Accepts::vector) ? vector_fits(first)
                                     : first.size() == 1 && scalar_fits(first[0]));
  }

  static bool handle_fits(const ScalarFacts& given, std::string_view opaque_type) {
    return given.of == Class::opaque ? given.name == opaque_type
                                     : given.of == Class::reg && register_holds(given.type, u64);
  }

  // Global and generic addresses need 64 bits; the other spaces are small enough for 32.
  bool base_fits(const ScalarFacts& base) const {
    const Space space = match_.space_of(wanted_);
    if (accepts(Accepts::unchecked)) {
      return base.of == Class::reg || base.of == Class::variable;
    }
    if (base.of == Class::variable) {
      const bool has_window = base.space != Space::param && base.space != Space::constant &&
                              (base.space == Space::global || match_.form->op != Op::prefetchu) &&
                              (base.space == Space::shared || match_.form->op != Op::mbarrier);
      return !accepts(Accepts::tmem) &&
             (base.space == space || (space == Space::generic && has_window));
    }
    const bool is_special = base.of == Class::special && is_lenient() &&
                            match_.form->op != Op::mbarrier && !accepts(Accepts::tmem);
    if (base.of != Class::reg && !is_special) {
      return base.of == Class::integer && space == Space::local;
    }
    if (!is_integer_or_bits(base.type)) {
      return is_lenient() && base.type == f16x2 &&
             (match_.form->name == "tcgen05.cp" || match_.form->name == "tcgen05.shift");
    }
    const int bytes = size_of(base.type);
    if (accepts(Accepts::tmem)) {
      return accepts(Accepts::untyped) ? base.type == b32 : bytes == 4;
    }
    const bool may_be_narrow =
        (space != Space::global && space != Space::generic) || accepts(Accepts::narrow) ||
        (is_special && !moves_address(match_) && match_.form->op != Op::prefetchu);
    return bytes == 4 ? may_be_narrow : bytes == 8 || (is_lenient() && !moves_address(match_));
  }

  bool address_fits(const OperandFacts& given) const {
    const ScalarFacts& base = given.parts[0];
    if (!accepts(Accepts::address)) {
      return given.is_element && accepts(Accepts::var) && variable_fits(base);
    }
    if (accepts(Accepts::texref | Accepts::samplerref | Accepts::surfref)) {
      return (accepts(Accepts::texref) && handle_fits(base, "texref")) ||
             (accepts(Accepts::samplerref) && handle_fits(base, "samplerref")) ||
             (accepts(Accepts::surfref) && handle_fits(base, "surfref"));
    }
    return base_fits(base) && (is_lenient() || fits_in(given.offset, s32));
  }

  // In a texture array, the layer index is an integer even if the other coordinates are floats.
  bool coordinate_fits(const ScalarFacts& given) const {
    if (given.of == Class::reg || (given.of == Class::special && is_lenient())) {
      return register_holds(given.type, type_) || (type_ == f32 && register_holds(given.type, u32));
    }
    const bool is_real =
        given.of == Class::single || given.of == Class::real || given.of == Class::any_real;
    return is_real ? type_ == f32 : given.of == Class::integer;
  }

  bool handles_fit(std::span<const ScalarFacts> handles) const {
    if (accepts(Accepts::texture)) {
      return handle_fits(handles[0], "texref") &&
             (handles.size() == 1 || handle_fits(handles[1], "samplerref"));
    }
    if (accepts(Accepts::surface)) {
      return handles.size() == 1 && handle_fits(handles[0], "surfref");
    }
    const ScalarFacts& map = handles[0];
    const bool is_pointer = map.of == Class::reg && (is_lenient() || register_holds(map.type, u64));
    return accepts(Accepts::tensor) && (is_pointer || map.of == Class::variable) &&
           fields_fit(handles.subspan(1));
  }

  bool is_only_fields() const { return accepts(Accepts::fields) && !accepts(Accepts::tensor); }

  bool fields_fit(std::span<const ScalarFacts> parts) const {
    for (const spec::Operand& field : wanted_.fields()) {
      if (!match_.calls_for(field)) {
        continue;
      }
      if (parts.empty()) {
        return false;
      }
      const std::size_t length = parts[0].vector_length;
      const OperandFacts given = {length == 0 ? Shape::scalar : Shape::vector,
                                  parts.first(std::max<std::size_t>(length, 1))};
      if (!OperandTest(match_, field).fits(given)) {
        return false;
      }
      parts = parts.subspan(given.parts.size());
    }
    return parts.empty();
  }

  bool tensor_fits(const OperandFacts& given) const {
    const std::span<const ScalarFacts> coordinates = given.parts.subspan(given.handles);
    // A texture or a surface may be given more coordinates than it uses, up to four.
    const std::size_t count = match_.count_of(wanted_);
    const bool is_padded = !accepts(Accepts::tensor) && coordinates.size() > count &&
                           (coordinates.size() == 2 || coordinates.size() == 4);
    // The layer of a texture array is an integer, whatever the type of the other coordinates.
    const bool has_layer = match_.first_of(std::array{Mod::a1d, Mod::a2d, Mod::acube}) != Mod::none;
    if (has_layer ? coordinates[0].of == Class::reg && is_float(coordinates[0].type)
                  : !can_share_vector(coordinates, Rigor::ptxas)) {
      return false;
    }
    return given.parts[0].vector_length == 0 && handles_fit(given.parts.first(given.handles)) &&
           (given.has_braces || !accepts(Accepts::tensor)) &&
           (coordinates.size() == count || is_padded) && coordinates_fit(coordinates);
  }

  bool coordinates_fit(std::span<const ScalarFacts> parts) const {
    const bool is_untyped =
        is_lenient() && is_mixed_vector(parts) && can_share_vector(parts, match_.rigor);
    return std::ranges::all_of(parts, [&](const ScalarFacts& part) {
      return is_untyped ? mixed_element_fits(part) : coordinate_fits(part);
    });
  }

  const Match& match_;
  const spec::Operand& wanted_;
  Type type_;
};

}  // namespace

bool register_holds(Type held, Type wanted, bool may_be_wider) {
  if (held == pred || wanted == pred) {
    return held == wanted;
  }
  if (size_of(held) != size_of(wanted) && (!may_be_wider || size_of(held) < size_of(wanted))) {
    return false;
  }
  return held == wanted || is_bits(held) || is_bits(wanted) ||
         (is_integer(held) && is_integer(wanted));
}

bool operand_fits(const Match& match, const spec::Operand& wanted, const OperandFacts& given) {
  return OperandTest(match, wanted).fits(given);
}

bool element_fits(const Match& match, const spec::Operand& wanted, const ScalarFacts& given) {
  return OperandTest(match, wanted).element_fits(given);
}

}  // namespace warpsmith::ptx
