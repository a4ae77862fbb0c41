// Describes a variable or a parameter to the builder.
//
//   module.variable(Space::constant, {.type = f32, .name = "taps", .count = 2, .values =
//   {0.5, 2.0}});
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/operand.hpp"

namespace warpsmith::ptx {

enum class Linkage : std::uint8_t { internal, visible, external, weak, common };

enum class Opaque : std::uint8_t { texref, samplerref, surfref };

/// One element of an initializer: a number, or the address of a variable or a function.
struct InitialValue {
  template <class T>
    requires std::integral<T> || std::floating_point<T> || std::same_as<T, Variable> ||
             std::same_as<T, Function>
  InitialValue(T given) : value(given) {}

  Operand value;
  bool is_generic = false;
  std::optional<int> byte = {};
};

/// The variable's generic address, rather than the one within its state space.
InitialValue generic(Variable variable);
/// One byte of an address, 0 being the lowest, for a pointer in a packed struct.
InitialValue byte_of(InitialValue address, int byte);
/// The bytes of a C string, with its terminator.
std::vector<InitialValue> c_string(std::string_view text);

struct Declaration {
  Type type = b8;
  std::string_view name;
  /// Makes the variable an array. A count of 0 leaves the size out, as for dynamic shared memory.
  std::optional<std::uint64_t> count = {};
  std::uint32_t alignment = 0;  ///< 0 means the type's natural alignment.
  Linkage linkage = Linkage::internal;
  bool is_managed = false;
  std::vector<InitialValue> values = {};  ///< Any elements after these are zero.
};

}  // namespace warpsmith::ptx
