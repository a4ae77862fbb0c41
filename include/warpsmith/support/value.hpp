// The handles that kernel code is written with. They are small, copy freely, belong to no vendor
// and never emit an instruction.
#pragma once

#include <cstddef>
#include <cstdint>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith {

/// Identifies the builder that made a handle, and the handle's index among those of its kind. Owner
/// 0 means no builder.
struct HandleId {
  std::uint32_t owner = 0;
  std::uint32_t index = 0;
};

/// A register. Assigning one `Reg` to another copies the handle; `Builder::set` copies the value.
struct Reg {
  HandleId id;
  Type type = b32;
};

/// `!p`, for a predicate register.
struct Negated {
  Reg reg;
};

constexpr Negated operator!(Reg reg) {
  return {reg};
}

/// Consecutive registers of one type: a vector operand, or an accumulator.
class Regs {
 public:
  struct Iterator {
    Reg reg;

    Reg operator*() const { return reg; }
    void operator++() { ++reg.id.index; }
    bool operator==(const Iterator& other) const { return reg.id.index == other.reg.id.index; }
  };

  Regs() = default;
  Regs(Reg first, int size) : first_(first), size_(size) {}

  int size() const { return size_; }
  Type type() const { return first_.type; }
  Iterator begin() const { return {first_}; }
  Iterator end() const { return {at(size_)}; }

  /// An index together with the line that wrote it, since `[]` takes no second argument.
  struct Index {
    Index(int value, Location where = Location::here()) : value(value), where(where) {}

    int value;
    Location where;
  };

  Reg operator[](Index index) const;
  Regs slice(int first, int count, Location where = Location::here()) const;

 private:
  Reg at(int index) const {
    return {{first_.id.owner, first_.id.index + static_cast<std::uint32_t>(index)}, first_.type};
  }

  Reg first_;
  int size_ = 0;
};

/// A value that the hardware provides, such as `ptx::tid.x`.
struct Builtin {
  const char* name;
  Type type;
};

enum class Space : std::uint8_t { generic, global, shared, local, constant, param };

/// Named memory: a parameter, a shared allocation or any other variable. In an expression it stands
/// for its address.
struct Variable {
  HandleId id;
  Space space = Space::generic;
  std::int32_t offset = 0;  ///< From the symbol. All dynamic shared allocations use one symbol.

  constexpr Variable at(std::int32_t bytes) const { return {id, space, offset + bytes}; }
};

/// Shared addresses take 32 bits, and all others 64.
constexpr Type address_type(Space space) {
  return space == Space::shared ? u32 : u64;
}

/// A place in the code to branch to.
struct Label {
  HandleId id;
};

/// A memory operand: `[base+offset]`.
template <class Base>
struct Address {
  Base base;
  std::int64_t offset;
};

constexpr Address<Reg> mem(Reg base, std::int64_t offset = 0) {
  return {base, offset};
}

constexpr Address<Variable> mem(Variable base, std::int64_t offset = 0) {
  return {base, offset};
}

}  // namespace warpsmith
