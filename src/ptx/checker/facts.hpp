// An instruction as the checker sees it. Every name is already resolved, so the checker needs no
// scopes and works for both built and parsed code.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ptx/checker/spec.hpp"
#include "ptx/ir/symbol_table.hpp"
#include "warpsmith/ptx/operand_shape.hpp"
#include "warpsmith/support/value.hpp"

namespace warpsmith::ptx {

/// The parts of a declaration that a call's argument must match.
struct Storage {
  Type type = b32;
  bool is_array = false;
  std::uint64_t bytes = 0;  ///< 0 for an array with no stated size.
  std::uint64_t alignment = 1;

  bool operator==(const Storage&) const = default;
};

struct Prototype {
  std::vector<Storage> results;
  std::vector<Storage> parameters;
  bool is_kernel = false;

  bool operator==(const Prototype&) const = default;
};

/// What the checker needs to know about a register, a literal or a name.
struct ScalarFacts {
  enum class Class : std::uint8_t {
    reg,
    integer,
    single,    ///< A `0f` literal.
    real,      ///< A `0d` or decimal literal.
    any_real,  ///< A builder literal, which is spelled to suit the operand's type.
    special,
    variable,
    opaque,  ///< A `.texref`, `.samplerref` or `.surfref`.
    label,
    labels,
    function,
    callees,
    sink,
  };

  Class of;
  Type type = b32;  ///< As declared.
  Space space = Space::generic;
  Role role = Role::plain;
  char sign = 0;              ///< `!` or `-`, before a register.
  bool is_displaced = false;  ///< `name+4`.
  std::int64_t value = 0;
  std::string_view name = {};      ///< Names a special register or an opaque type.
  std::string_view selector = {};  ///< The `b0` of `%r1.b0`.
  const Storage* storage = nullptr;
  const Prototype* prototype = nullptr;
  /// Among a tensor's handles, the length of the vector that starts with this part, or else 0.
  std::size_t vector_length = 0;
};

struct OperandFacts {
  Shape shape = Shape::scalar;
  std::span<const ScalarFacts> parts;  ///< For a tensor: the handles, then the coordinates.
  std::int64_t offset = 0;
  std::size_t handles = 1;  ///< A texture may be followed by its sampler.
  bool is_element = false;  ///< The address is spelled `name[i]`.
  bool has_braces = true;   ///< The last item in a tensor's brackets is a vector.
};

struct InstructionFacts {
  Op op;
  std::span<const Mod> modifiers;
  std::span<const OperandFacts> operands;
  bool is_guarded = false;
};

struct Dialect {
  Target target;
  Version version;
  /// A module that is newer than the spec may name an unknown target. That passes every gate, and
  /// `target` only stands in for it.
  bool is_target_known = true;

  bool is_newer_than_spec() const { return version > spec::tables.versions.back(); }
  bool has_target_for(const spec::Gate& gate) const {
    return !is_target_known || gate.admits(target);
  }
  bool has(const spec::Gate& gate) const { return has_target_for(gate) && version >= gate.version; }
};

}  // namespace warpsmith::ptx
