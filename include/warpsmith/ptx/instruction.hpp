// Instructions as values: `ptx::add.u32(d, a, 1)` makes one, and `k << ...` checks and emits it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "warpsmith/ptx/names.hpp"
#include "warpsmith/ptx/operand.hpp"

namespace warpsmith::ptx {

struct InstructionData;
class Mnemonic;

/// The modifier that names a type.
constexpr Mod modifier(Type type) {
  switch (type) {
    case e4m3:
      return Mod::e4m3;
    case e5m2:
      return Mod::e5m2;
    case e2m1:
      return Mod::e2m1;
    case e2m3:
      return Mod::e2m3;
    case e3m2:
      return Mod::e3m2;
    case ue8m0:
      return Mod::ue8m0;
    default:  // PTX has no name for the fnuz types.
      return static_cast<Mod>(static_cast<int>(type < e4m3 ? type : b8) + 1);
  }
}

/// An opcode and the modifiers so far.
class Chain {
 public:
  static constexpr std::size_t max_modifiers = 16;

  constexpr Chain(Op op, std::initializer_list<Mod> modifiers) : op_(op) {
    for (const Mod mod : modifiers) {
      modifiers_[size_++] = mod;
    }
  }

  /// Adds a modifier that is chosen at run time. Any later modifier must also use brackets.
  Mnemonic operator[](Mod mod) const;
  Mnemonic operator[](Type type) const;

  Op op() const { return op_; }
  std::span<const Mod> modifiers() const { return {modifiers_.data(), size_}; }

 private:
  Op op_;
  std::uint16_t size_ = 0;
  std::array<Mod, max_modifiers> modifiers_ = {};
};

class [[nodiscard("an instruction does nothing until it is emitted with k << ...")]] Instruction {
 public:
  /// Makes an instruction from a list of operands that is built at run time.
  Instruction(const Chain& mnemonic, std::span<const Operand> operands,
              Location where = Location::here());
  Instruction(const Instruction& other);
  Instruction& operator=(const Instruction& other);
  ~Instruction();

  const InstructionData& data() const { return *data_; }

 private:
  InstructionData* data_;  // Owned. A smart pointer would be inlined into every call.
};

/// A chain that spells a complete mnemonic, and so can be called with operands.
class Mnemonic : public Chain {
 public:
  using Chain::Chain;
  explicit Mnemonic(const Chain& chain) : Chain(chain) {}

  /// The source line of the call. A plain `Location` parameter would also match the vector operand
  /// `{0, 1}`.
  struct Caller {
    Caller(Location location) : where(location) {}

    Location where;
  };

  // There is one overload per operand count, because a parameter pack cannot be followed by the
  // defaulted location.
  Instruction operator()(Caller caller = Location::here()) const { return call(caller.where); }
  Instruction operator()(Operand a, Caller caller = Location::here()) const {
    return call(caller.where, a);
  }
  Instruction operator()(Operand a, Operand b, Caller caller = Location::here()) const {
    return call(caller.where, a, b);
  }
  Instruction operator()(Operand a, Operand b, Operand c, Caller caller = Location::here()) const {
    return call(caller.where, a, b, c);
  }
  Instruction operator()(Operand a, Operand b, Operand c, Operand d,
                         Caller caller = Location::here()) const {
    return call(caller.where, a, b, c, d);
  }
  Instruction operator()(Operand a, Operand b, Operand c, Operand d, Operand e,
                         Caller caller = Location::here()) const {
    return call(caller.where, a, b, c, d, e);
  }
  Instruction operator()(Operand a, Operand b, Operand c, Operand d, Operand e, Operand f,
                         Caller caller = Location::here()) const {
    return call(caller.where, a, b, c, d, e, f);
  }
  Instruction operator()(Operand a, Operand b, Operand c, Operand d, Operand e, Operand f,
                         Operand g, Caller caller = Location::here()) const {
    return call(caller.where, a, b, c, d, e, f, g);
  }
  Instruction operator()(Operand a, Operand b, Operand c, Operand d, Operand e, Operand f,
                         Operand g, Operand h, Caller caller = Location::here()) const {
    return call(caller.where, a, b, c, d, e, f, g, h);
  }
  Instruction operator()(Operand a, Operand b, Operand c, Operand d, Operand e, Operand f,
                         Operand g, Operand h, Operand i, Caller caller = Location::here()) const {
    return call(caller.where, a, b, c, d, e, f, g, h, i);
  }
  Instruction operator()(Operand a, Operand b, Operand c, Operand d, Operand e, Operand f,
                         Operand g, Operand h, Operand i, Operand j,
                         Caller caller = Location::here()) const {
    return call(caller.where, a, b, c, d, e, f, g, h, i, j);
  }

 private:
  template <class... Operands>
  [[gnu::always_inline]] Instruction call(const Location& where,
                                          const Operands&... operands) const {
    return from_words(where.file, where.line, sizeof...(operands), operands.value_...,
                      operands.tag_...);
  }

  // Takes plain words, because GCC's alias analysis is slow over structs that are passed to calls.
  Instruction from_words(const char* file, int line, std::size_t count, ...) const;
};

}  // namespace warpsmith::ptx
