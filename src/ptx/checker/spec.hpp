// The spec as tables. The generator fills them from spec/ptx; docs/spec.md has the notation.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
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

/// The gate of a feature that every target has.
constexpr Gate since(Version version) {
  return {version, ~std::uint64_t{0}, ""};
}

/// ptxas accepts modifiers in any order, except that those of one class must keep their relative
/// order.
enum class Order : std::uint8_t { any, type, space, layout, eviction, operation };
inline constexpr std::size_t order_count = 6;

struct Modifier {
  std::string_view text;  ///< With its dot.
  Order order = Order::any;
  Type type = b32;          ///< If this names a type, the register type that holds it.
  bool needs_bits = false;  ///< Only a `b` register can hold this type.
  bool is_repeat_tolerated = false;
  bool is_ignored_elsewhere =
      false;  ///< ptxas ignores it on an instruction that has no use for it.
};

using Modifiers = std::span<const Mod>;

/// In these tables, "tolerated" means that the manual does not allow something but ptxas accepts
/// it.
struct Choice {
  Mod mod;
  bool is_tolerated;
  const Gate* gate;
};

struct Slot {
  std::string_view name;
  std::string_view notation;
  bool is_optional;
  bool is_absence_tolerated;
  std::span<const Choice> choices;
};

enum class Direction : std::uint8_t { in, out, inout };

/// docs/spec.md says what each means.
enum class Accepts : std::uint32_t {
  reg = 1U << 0U,
  imm = 1U << 1U,
  integer = 1U << 2U,
  power_of_two = 1U << 3U,
  sreg = 1U << 4U,
  var = 1U << 5U,
  label = 1U << 6U,
  labels = 1U << 7U,
  function = 1U << 8U,
  callees = 1U << 9U,
  list = 1U << 10U,
  sink = 1U << 11U,
  address = 1U << 12U,
  tmem = 1U << 13U,
  texref = 1U << 14U,
  samplerref = 1U << 15U,
  surfref = 1U << 16U,
  tensor = 1U << 17U,
  texture = 1U << 18U,
  surface = 1U << 19U,
  vector = 1U << 20U,
  pair = 1U << 21U,
  selected = 1U << 22U,
  minus = 1U << 23U,
  wider = 1U << 24U,
  doubled = 1U << 25U,
  bare = 1U << 26U,
  braced = 1U << 27U,
  narrow = 1U << 28U,
  unchecked = 1U << 29U,
  untyped = 1U << 30U,
  fields = 1U << 31U,
};

/// Where a directive may appear.
enum class Place : std::uint8_t {
  module = 1,
  kernel = 2,
  function = 4,
  body = 8,
  section = 16,
  declaration = 32,
  metadata = 64
};

template <class Flags>
concept FlagSet = std::same_as<Flags, Accepts> || std::same_as<Flags, Place>;

template <FlagSet Flags>
constexpr Flags operator|(Flags a, Flags b) {
  return static_cast<Flags>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

template <FlagSet Flags>
constexpr bool overlap(Flags a, Flags b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

/// A fixed modifier, or whichever one fills a slot.
struct ModifierRef {
  Mod fixed;
  int slot;
};

/// An element count: `if_empty` if the slot is empty, and otherwise the entry for the slot's
/// choice.
struct Count {
  int if_empty;
  int slot;
  std::span<const int> by_choice;
};

struct ValueRange {
  std::int64_t first;
  std::int64_t last;
  std::int64_t step;
};

struct Operand {
  std::string_view name;
  std::string_view notation;
  Direction direction;
  Accepts classes;
  Accepts tolerated;
  ModifierRef type;
  ModifierRef space;
  Count count;
  std::span<const ValueRange> ranges;
  std::string_view selectors;  ///< Such as `b[0-3]|h[0-1]`.
  bool is_optional;
  Modifiers only_with;
  const Operand* first_field;
  std::size_t field_count;

  /// What the operand's brackets hold, besides a tensor map and coordinates.
  std::span<const Operand> fields() const { return {first_field, field_count}; }
  bool accepts(Accepts wanted) const { return overlap(classes, wanted); }
};

enum class Verb : std::uint8_t { needs, excludes, gate };

/// Applies if the instruction has one modifier from each of the lists in `when`.
struct Rule {
  std::span<const Modifiers> when;
  Verb verb;
  Modifiers others;
  Gate gate;
  bool is_breach_tolerated;
};

struct Form {
  Op op;
  std::string_view name;
  std::string_view doc;
  std::string_view syntax;
  std::size_t name_slots;  ///< The first slots spell the instruction's name, and cannot move.
  std::uint64_t digest;  ///< Has bit `m % 64` set for each modifier m, to reject the form quickly.
  std::span<const Slot> slots;
  std::span<const Operand> operands;
  std::span<const Rule> rules;
  Gate gate;
  const Gate* also;     ///< An alternative gate that also enables the form.
  const Gate* retired;  ///< The versions and targets from which the form is removed.
  bool is_tolerated;
};

struct SpecialRegister {
  std::string_view name;
  std::string_view doc;
  Type type;
  Type narrowest;
  bool has_components;
  Gate gate;
};

struct Directive {
  std::string_view name;
  Place places;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Gate gate;
};

struct Tables {
  std::span<const std::string_view> opcodes;  ///< By `Op`.
  std::span<const Modifier> modifiers;        ///< By `Mod`.
  std::span<const Form> forms;                ///< Sorted by `Op`.
  std::span<const SpecialRegister> special_registers;
  std::span<const Directive> directives;
  std::span<const Version> versions;
};

extern const Tables tables;

inline std::string_view name_of(Op op) {
  return tables.opcodes[static_cast<std::size_t>(op)];
}

inline const Modifier& modifier(Mod mod) {
  return tables.modifiers[static_cast<std::size_t>(mod)];
}

std::span<const Form> forms_of(Op op);
std::optional<Op> find_opcode(std::string_view name);
/// `text` includes the leading dot.
std::optional<Mod> find_modifier(std::string_view text);
/// These return null for a name that is not in the spec.
const SpecialRegister* find_special_register(std::string_view name);
const Directive* find_directive(std::string_view name);

}  // namespace warpsmith::ptx::spec
