#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/operand_shape.hpp"
#include "warpsmith/support/value.hpp"

namespace warpsmith {
class Expr;
}

namespace warpsmith::ptx {

struct Builtin3 {
  Builtin x;
  Builtin y;
  Builtin z;
};

/// PTX's `_`, which discards a result.
struct Sink {};
inline constexpr Sink sink;

/// A device function or a kernel of a module.
struct Function {
  HandleId id;
};

struct Compound;

/// An operand of an instruction. Like a `string_view`, an `Operand` made from a list, a
/// `std::vector` or a `Compound` only refers to its source. The `Instruction` makes a copy.
///
/// An `Operand` is two words, so it is passed in CPU registers. With operands passed by reference,
/// GCC's points-to analysis takes minutes on a kernel of 300 calls.
class Operand {
 public:
  Operand(Reg reg) : Operand(Class::reg, reg.id) {}
  Operand(Negated negated) : Operand(Class::negated, negated.reg.id) {}
  Operand(Variable variable) : Operand(Class::variable, variable, 0) {}
  Operand(Label label) : Operand(Class::label, label.id) {}
  Operand(Function function) : Operand(Class::function, function.id) {}
  Operand(Builtin builtin)
      : Operand(Class::builtin, builtin.name, static_cast<int>(builtin.type)) {}
  Operand(Sink /*nothing*/) : Operand(Class::sink, std::uint64_t{0}, 0) {}
  /// A `float` keeps its bits, and a `double` is rounded to suit the instruction.
  Operand(float single)
      : Operand(Class::single, std::uint64_t{std::bit_cast<std::uint32_t>(single)}, 0) {}
  Operand(double real) : Operand(Class::real, std::bit_cast<std::uint64_t>(real), 0) {}
  template <std::integral T>
  Operand(T integer) : Operand(Class::integer, static_cast<std::uint64_t>(integer), 0) {}

  Operand(Regs range) : Operand(Class::range, range.begin().reg.id, range.size()) {}
  Operand(const std::vector<Reg>& registers) : Operand(Class::registers, &registers, 0) {}
  Operand(std::initializer_list<Operand> elements)
      : Operand(Class::list, elements.begin(), static_cast<std::int64_t>(elements.size())) {}
  Operand(const Compound& compound) : Operand(Class::compound, &compound, 0) {}

  Operand(Address<Reg> address) : Operand(Class::reg_address, address.base.id, address.offset) {}
  Operand(Address<Variable> address)
      : Operand(Class::variable_address, address.base, address.offset) {}

  /// Each call is exactly one instruction, so an operand cannot be an expression. Pass
  /// `k.let(expression)` instead.
  Operand(const Expr& needs_let) = delete;

 private:
  friend class Mnemonic;
  friend struct OperandData;

  enum class Class : std::uint8_t {
    reg,
    negated,
    variable,
    label,
    function,
    builtin,
    sink,
    single,
    real,
    integer,
    range,
    registers,
    list,
    compound,
    reg_address,
    variable_address,
  };

  // This is far beyond any offset that PTX accepts, so a number clamped to it is still rejected.
  static constexpr std::int64_t largest_number = std::int64_t{1} << 46U;

  static constexpr std::uint64_t word(HandleId id) {
    return std::uint64_t{id.index} << 32U | id.owner;
  }
  static constexpr std::int64_t cut(std::int64_t number) {
    return number > largest_number || number < -largest_number ? largest_number : number;
  }

  Operand(Class of, std::uint64_t value, std::int64_t number, Space space = Space::generic)
      : value_(value),
        tag_(cut(number) * 65536 + static_cast<int>(space) * 256 + static_cast<int>(of)) {}
  Operand(Class of, HandleId id, std::int64_t number = 0, Space space = Space::generic)
      : Operand(of, word(id), number, space) {}
  Operand(Class of, Variable variable, std::int64_t offset)
      : Operand(of, variable.id, cut(offset) + variable.offset, variable.space) {}
  Operand(Class of, const void* pointer, std::int64_t number)
      : Operand(of, std::bit_cast<std::uint64_t>(pointer), number) {}

  HandleId id() const {
    return {static_cast<std::uint32_t>(value_), static_cast<std::uint32_t>(value_ >> 32U)};
  }
  Class of() const { return static_cast<Class>(tag_ & 0xFF); }
  Space space() const { return static_cast<Space>(tag_ >> 8 & 0xFF); }
  std::int64_t number() const { return tag_ >> 16; }

  std::uint64_t value_;  // A handle, a literal or a pointer.
  std::int64_t tag_;     // The class, then a variable's space, then an offset, a count or a type.
};

/// An operand with several parts, as returned by the functions below. Like an `Operand`, it does
/// not own any list among its parts.
struct Compound {
  Shape shape;
  std::vector<Operand> parts;
  std::size_t handles = 1;  ///< How many parts come before a tensor's coordinates.
  std::string_view selector = {};
  bool is_negative = false;
};

/// `d|p`: a result and a predicate.
Compound pair(Operand result, Operand predicate);

/// `[map, {x, y}]`: a place in a tensor, a texture or a surface, innermost coordinate first.
Compound tensor(Operand handle, std::initializer_list<Operand> coordinates);
Compound tensor(Operand texture, Operand sampler, std::initializer_list<Operand> coordinates);

/// `(a, b)`: the results or the arguments of a call.
Compound list(std::initializer_list<Operand> items);

/// `a.b0` and `-a`, for the video instructions. The selector has no dot, and may be empty.
Compound part(Reg reg, std::string_view selector);
Compound minus(Reg reg, std::string_view selector = {});

}  // namespace warpsmith::ptx
