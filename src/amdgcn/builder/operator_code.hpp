// The instructions for one operator of an expression.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "amdgcn/builder/state.hpp"
#include "support/expr_node.hpp"

namespace warpsmith::amdgcn {

/// Registers, or a constant.
struct Source {
  Source(Gprs registers) : registers(registers), words(registers.count) {}
  Source(std::uint64_t bits, int words = 1) : bits(bits), words(words) {}

  Source half(int index) const;
  Source negated() const;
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

/// Each writes its result last, so that may be one of its sources.
class OperatorCode {
 public:
  OperatorCode(Builder& k, KernelState& kernel, Location where)
      : k(k), kernel_(kernel), where_(where) {}

  Gprs temporary(Type type);
  void move(Gprs to, const Source& from);
  /// For what `rewritten` leaves.
  void compute(Gprs to, Type result, const Operation& operation, std::vector<Source> sources);

 private:
  /// An instruction takes few SGPRs and literals, so those that it refuses go to VGPRs first.
  void emit(const std::string& mnemonic, const std::vector<Value>& results,
            std::vector<Source> sources);
  void extend(Gprs to, const Source& from, Type type);
  void compute_masks(Gprs to, Operator op, const std::vector<Source>& sources);
  void compare(Gprs to, Operator op, Type type, const std::vector<Source>& sources);
  void convert(Gprs to, Type result, Type type, const Source& from);
  void compute_words(Gprs to, Operator op, Type type, const Source& a, const Source& b);
  void compute_pairs(Gprs to, Operator op, Type type, const Source& a, const Source& b);
  void divide_pairs(Gprs to, const Source& a, const Source& b);
  void compute_reals(Gprs to, Operator op, Type type, const std::vector<Source>& sources);
  void divide_reals(Gprs to, Type type, const Source& a, const Source& b);

  Builder& k;
  KernelState& kernel_;
  Location where_;
};

}  // namespace warpsmith::amdgcn
