// The operands and modifiers of AMDGCN instructions. They are small values, and never emit code.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>

#include "warpsmith/amdgcn/file.hpp"
#include "warpsmith/support/value.hpp"

namespace warpsmith::amdgcn {

/// Consecutive registers. They stay allocated until the builder scope that allocated them ends.
struct Gprs {
  Gprs operator[](Regs::Index index) const { return slice(index.value, 1, index.where); }
  Gprs slice(int start, int size, Location where = Location::here()) const;

  File file = File::vgpr;
  int first = 0;
  int count = 0;
  HandleId id = {};
};

inline constexpr Gprs vcc = {File::scalar, 106, 2};
inline constexpr Gprs m0 = {File::scalar, 124, 1};
inline constexpr Gprs exec = {File::scalar, 126, 2};
inline constexpr Gprs scc = {File::scalar, 253, 1};

/// One operand. Text is passed to the assembler unchanged, as in "hwreg(HW_REG_MODE)".
struct Value {
  enum class Kind : std::uint8_t { registers, integer, real, label, text, counter, typed };

  constexpr Value(Gprs registers) : kind(Kind::registers), registers(registers) {}
  constexpr Value(Reg value)
      : kind(Kind::typed), type(value.type), registers{.count = 1, .id = value.id} {}
  Value(Regs values)
      : kind(Kind::typed),
        type(values.type()),
        registers{.count = values.size(), .id = values.begin().reg.id} {}
  template <std::integral T>
  constexpr Value(T integer) : kind(Kind::integer), integer(static_cast<std::int64_t>(integer)) {}
  constexpr Value(double real) : kind(Kind::real), real(real) {}
  constexpr Value(Label label) : kind(Kind::label), label(label) {}
  explicit constexpr Value(const char* text) : kind(Kind::text), text(text) {}
  constexpr Value(const char* counter, int count)
      : kind(Kind::counter), integer(count), text(counter) {}

  Kind kind;
  Type type = b32;  ///< The type of a `typed` operand.
  Gprs registers = {};
  std::int64_t integer = 0;
  double real = 0;
  Label label = {};
  const char* text = nullptr;
  bool is_negated = false;
  bool is_absolute = false;
  bool is_sign_extended = false;
  bool is_bits = false;
};

/// Takes the place of an address register that the instruction does not use.
inline constexpr Value off("off");

constexpr Value vmcnt(int count) {
  return {"vmcnt", count};
}

constexpr Value expcnt(int count) {
  return {"expcnt", count};
}

constexpr Value lgkmcnt(int count) {
  return {"lgkmcnt", count};
}

constexpr Value neg(Value value) {
  value.is_negated = !value.is_negated;
  return value;
}

constexpr Value abs(Value value) {
  value.is_absolute = true;
  value.is_negated = false;
  return value;
}

constexpr Value sext(Value value) {
  value.is_sign_extended = true;
  return value;
}

/// Passes the raw bits of a number or a typed value to an instruction that expects another type.
constexpr Value as_bits(Value value) {
  value.is_bits = true;
  return value;
}

/// The value of one of `Modifiers`: `true` for a flag, a number, a list such as `{1, 0}`, or text
/// such as "WORD_1".
struct Modifier {
  enum class Kind : std::uint8_t { absent, flag, integer, list, text };

  constexpr Modifier() = default;
  constexpr Modifier(bool is_set) : kind(is_set ? Kind::flag : Kind::absent) {}
  template <std::integral T>
  constexpr Modifier(T integer)
      : kind(Kind::integer), integer(static_cast<std::int64_t>(integer)) {}
  constexpr Modifier(const char* text) : kind(Kind::text), text(text) {}
  Modifier(std::initializer_list<int> list, Location where = Location::here());

  Kind kind = Kind::absent;
  std::array<std::int8_t, 4> list = {};
  std::int64_t integer = 0;  ///< The number, or the length of the list.
  const char* text = nullptr;
};

}  // namespace warpsmith::amdgcn
