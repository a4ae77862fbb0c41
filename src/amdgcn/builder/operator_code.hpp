// The instructions for one operator of an expression.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "amdgcn/builder/state.hpp"
#include "support/expr/expr_node.hpp"

namespace warpsmith::amdgcn {

/// Registers, or a constant.
struct Input {
  Input(Gprs registers) : registers(registers), words(registers.count) {}
  Input(std::uint64_t bits, int words = 1) : bits(bits), words(words) {}

  bool is_in_vgprs() const;
  /// Whether it is a constant that needs no literal.
  bool is_inline() const;
  Input half(int index) const;
  Input negated() const;
  Value value() const;

  std::optional<Gprs> registers;
  std::uint64_t bits = 0;
  int words;
  bool is_mask = false;
  bool is_negated = false;
};

/// A `pred` is a mask of lanes, in two SGPRs.
constexpr int words_of(Type type) {
  return type == pred ? 2 : ceil_div(size_of(type), 4);
}

constexpr bool is_bitwise(Operator op) {
  return op == Operator::bit_and || op == Operator::bit_or || op == Operator::bit_xor ||
         op == Operator::bit_not;
}

/// The parts of a mnemonic: "add" or "xor", and "i32", "u64" or "f16".
std::string_view verb_of(Operator op);
std::string suffix_of(Type type);

/// Emits the vector code for each operator. The result is written last, so it may be one of the
/// sources.
class OperatorCode {
 public:
  OperatorCode(Builder& k, KernelState& kernel, Location where)
      : k(k), kernel_(kernel), where_(where) {}

  Gprs temporary(Type type);
  void move(Gprs to, const Input& from);
  /// Emits an operation that `rewritten` leaves unchanged.
  void compute(Gprs to, Type result, const Operation& operation, std::vector<Input> sources);

 private:
  /// An instruction accepts only a few SGPRs and literals, so any others are first moved to VGPRs.
  void emit(const std::string& mnemonic, const std::vector<Value>& results,
            std::vector<Input> sources, const Modifiers& with = {});
  void extend(Gprs to, const Input& from, Type type);
  void compute_masks(Gprs to, Operator op, const std::vector<Input>& sources);
  void compare(Gprs to, Operator op, Type type, const std::vector<Input>& sources);
  void convert(Gprs to, Type result, Type type, const Input& from);
  void compute_words(Gprs to, Operator op, Type type, const Input& a, const Input& b);
  void compute_pairs(Gprs to, Operator op, Type type, const Input& a, const Input& b);
  void divide_pairs(Gprs to, const Input& a, const Input& b);
  void pack(Gprs to, Type result, Type type, const Input& low, const Input& high);
  void compute_f16x2(Gprs to, Operator op, std::vector<Input> sources);
  void compute_reals(Gprs to, Operator op, Type type, const std::vector<Input>& sources);
  void divide_reals(Gprs to, Type type, const Input& a, const Input& b);

  Builder& k;
  KernelState& kernel_;
  Location where_;
};

}  // namespace warpsmith::amdgcn
