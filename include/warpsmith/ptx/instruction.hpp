// Instructions as values: `ptx::add.u32(d, a, 1)` makes one, and `k << ...` checks and emits it.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <variant>
#include <vector>

#include "warpsmith/ptx/names.hpp"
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

/// PTX's `_`: a result that nobody wants.
struct Sink {};
inline constexpr Sink sink;

/// An operand with no parts.
struct Scalar {
  Scalar(Reg reg) : value(reg) {}
  Scalar(Negated negated) : value(negated) {}
  Scalar(Builtin builtin) : value(builtin) {}
  Scalar(Variable variable) : value(variable) {}
  Scalar(Label label) : value(label) {}
  Scalar(Sink nothing) : value(nothing) {}
  Scalar(double real) : value(real) {}
  template <std::integral T>
  Scalar(T integer) : value(static_cast<std::int64_t>(integer)) {}

  std::variant<Reg, Negated, std::int64_t, double, Builtin, Variable, Label, Sink> value;
};

/// A scalar; a vector, from `Regs` or `{a, b}`; `mem(...)`; `pair(...)`; or `tensor(...)`.
struct Operand {
  template <std::convertible_to<Scalar> T>
  Operand(const T& scalar) : Operand(Scalar(scalar)) {}
  Operand(const Scalar& scalar);
  Operand(const Regs& registers);
  Operand(const std::vector<Reg>& registers);
  Operand(std::initializer_list<Scalar> elements);
  Operand(const Address<Reg>& address);
  Operand(const Address<Variable>& address);

  /// One call is one instruction, so an operand cannot compute. Pass `k.let(expression)`.
  Operand(const Expr& needs_let) = delete;

  // Out of line, to keep a kernel's source quick to compile.
  Operand(const Operand& other);
  Operand& operator=(const Operand& other);
  ~Operand();

  /// The default of every operand that a call leaves out.
  static const Operand absent;

  Shape shape = Shape::scalar;
  std::vector<Scalar> parts;
  std::int64_t offset = 0;
};

/// `d|p`: a result and a predicate.
Operand pair(const Scalar& result, Reg predicate);

/// `[map, {x, y}]`: a place in a tensor, innermost coordinate first.
Operand tensor(Reg map, std::initializer_list<Scalar> coordinates);

class Mnemonic;

/// The modifier that names a type.
constexpr Mod modifier(Type type) {
  return static_cast<Mod>(static_cast<int>(type) + 1);
}

/// An opcode and the modifiers so far.
class Chain {
 public:
  static constexpr std::size_t max_modifiers = 14;

  constexpr Chain(Op op, std::initializer_list<Mod> modifiers) : op_(op) {
    for (const Mod mod : modifiers) {
      modifiers_[size_++] = mod;
    }
  }

  /// Adds a modifier that is chosen at run time. From here on, the chain takes only brackets.
  Mnemonic operator[](Mod mod) const;
  Mnemonic operator[](Type type) const;

  Op op() const { return op_; }
  std::span<const Mod> modifiers() const { return {modifiers_.data(), size_}; }

 private:
  Op op_;
  std::uint16_t size_ = 0;
  std::array<Mod, max_modifiers> modifiers_ = {};
};

struct [[nodiscard("an instruction does nothing until it is emitted with k << ...")]] Instruction {
  Instruction(const Chain& mnemonic, Location where);
  Instruction(const Instruction& other);
  Instruction& operator=(const Instruction& other);
  ~Instruction();

  Chain mnemonic;
  std::vector<Operand> operands;
  Location where;
};

/// A chain that may end here.
class Mnemonic : public Chain {
 public:
  using Chain::Chain;
  explicit Mnemonic(const Chain& chain) : Chain(chain) {}

  Instruction operator()(const Operand& a = Operand::absent, const Operand& b = Operand::absent,
                         const Operand& c = Operand::absent, const Operand& d = Operand::absent,
                         const Operand& e = Operand::absent, const Operand& f = Operand::absent,
                         const Operand& g = Operand::absent, const Operand& h = Operand::absent,
                         const Operand& i = Operand::absent, const Operand& j = Operand::absent,
                         Location where = Location::here()) const;
};

}  // namespace warpsmith::ptx
