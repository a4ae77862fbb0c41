// The spec as tables. The generator fills them from spec/ptx; docs/spec.md has the notation.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "warpsmith/ptx/names.hpp"
#include "warpsmith/ptx/target.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::ptx::spec {

struct Gate {
  Version version;
  std::uint64_t targets;  ///< One bit for each `Target::index`.
  std::string_view targets_in_words;

  bool admits(Target target) const { return (targets >> target.index() & 1U) != 0; }
};

/// ptxas takes modifiers in any order, except that those of one class keep theirs.
enum class Order : std::uint8_t { any, type, space };

struct Modifier {
  std::string_view text;  ///< With its dot.
  Order order = Order::any;
  Type type = b32;          ///< For a type: that of a register which holds it.
  bool needs_bits = false;  ///< No register has this type, and only a `b` register may hold it.
};

struct Choice {
  Mod mod;
  const Gate* gate;
};

struct Slot {
  std::string_view name;
  std::string_view notation;
  bool is_optional;
  std::span<const Choice> choices;
};

enum class Direction : std::uint8_t { in, out, inout };

enum class Accepts : std::uint16_t {
  reg = 1U << 0U,
  imm = 1U << 1U,
  sreg = 1U << 2U,
  var = 1U << 3U,
  label = 1U << 4U,
  sink = 1U << 5U,
  address = 1U << 6U,
  tensor = 1U << 7U,
  vector = 1U << 8U,
  pair = 1U << 9U,
  negated = 1U << 10U,
  wider = 1U << 11U,    ///< The register may be wider than the type.
  doubled = 1U << 12U,  ///< The type is twice as wide as the one named.
};

constexpr Accepts operator|(Accepts a, Accepts b) {
  return static_cast<Accepts>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

/// A fixed modifier, or whichever one fills a slot.
struct ModifierRef {
  Mod fixed;
  int slot;
};

/// `factor * value / divisor`. The value is the number after `field` in the slot's modifier.
struct Count {
  int slot;
  char field;
  int factor;
  int divisor;
};

struct ValueRange {
  std::int64_t first;
  std::int64_t last;
  std::int64_t step;
};

struct Operand {
  std::string_view name;
  Direction direction;
  Accepts classes;
  ModifierRef type;
  ModifierRef space;
  Count count;
  std::span<const ValueRange> ranges;
  bool is_optional;
  Mod only_with;

  bool accepts(Accepts wanted) const {
    return (static_cast<unsigned>(classes) & static_cast<unsigned>(wanted)) != 0;
  }
};

struct Form {
  Op op;
  std::string_view syntax;
  std::size_t name_slots;  ///< The first slots spell the instruction's name, and cannot move.
  std::span<const Slot> slots;
  std::span<const Operand> operands;
  Gate gate;
};

struct SpecialRegister {
  std::string_view name;
  Gate gate;
};

struct TargetInfo {
  std::string_view name;
  int sm;
  Version first_version;
};

struct Tables {
  std::span<const std::string_view> opcodes;  ///< By `Op`.
  std::span<const Modifier> modifiers;        ///< By `Mod`.
  std::span<const Form> forms;                ///< Sorted by `Op`.
  std::span<const SpecialRegister> special_registers;
  std::span<const TargetInfo> targets;
  std::span<const Version> versions;
};

extern const Tables tables;

inline std::string_view name_of(Op op) {
  return tables.opcodes[static_cast<std::size_t>(op)];
}

inline const Modifier& modifier(Mod mod) {
  return tables.modifiers[static_cast<std::size_t>(mod)];
}

}  // namespace warpsmith::ptx::spec
