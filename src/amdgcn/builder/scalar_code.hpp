// The scalar instructions for one operator whose operands are the same in every lane.
#pragma once

#include <string>
#include <vector>

#include "amdgcn/builder/operator_code.hpp"

namespace warpsmith::amdgcn {

/// Whether `ScalarCode` can compute the operation. The scalar unit has no floating point, and
/// cannot divide or order 64-bit integers.
bool has_scalar_form(const Operation& operation, Type result);

/// Like `OperatorCode`, with SGPRs for results. Almost every instruction overwrites `scc`.
class ScalarCode {
 public:
  ScalarCode(Builder& k, Location where) : k(k), where_(where) {}

  Gprs temporary(int words);
  /// Copies a number. If it is in VGPRs, it must be the same in every active lane.
  void move(Gprs to, const Input& from);
  /// Sets `scc` to whether the mask has any active lane.
  void test(const Input& mask);
  /// A comparison's result and the condition of a `select` are each `scc` or a lane mask.
  void compute(Gprs to, Type result, const Operation& operation, const std::vector<Input>& sources);

 private:
  void emit(const std::string& mnemonic, const std::vector<Value>& results,
            std::vector<Input> sources);
  void extend(Gprs to, const Input& from, Type type);
  void compare(Gprs to, Operator op, Type type, const std::vector<Input>& sources);
  void select(Gprs to, const std::vector<Input>& sources);
  void convert(Gprs to, Type result, Type type, const Input& from);
  void compute_words(Gprs to, Operator op, Type type, const Input& a, const Input& b);
  void compute_pairs(Gprs to, Operator op, Type type, const Input& a, const Input& b);
  void multiply_and_add(Gprs to, Type type, const std::vector<Input>& sources);

  Builder& k;
  Location where_;
};

}  // namespace warpsmith::amdgcn
