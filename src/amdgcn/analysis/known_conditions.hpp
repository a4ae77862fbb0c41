// What the branches and constants on one path say about the scalar registers.
#pragma once

#include <bitset>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// A bit for each operand encoding of a scalar register, scc included.
using ScalarSet = std::bitset<256>;

/// Turns the registers that may decide a branch after the step into those that may before it.
void trace_deciding_registers(const Step& step, ScalarSet& deciding);

/// A question about two scalar values, such as the one that `s_cmp_lt_u32 s4, 2` asks.
struct Condition {
  /// A constant if `count` is 0, and otherwise registers.
  struct Term {
    std::int64_t first_or_value = 0;
    int count = 0;

    friend auto operator<=>(const Term&, const Term&) = default;
  };

  /// The mnemonic of an instruction that is not a comparison, and sets scc in some other way.
  std::string_view operation = {};
  Term left = {};
  Term right = {};
  bool is_signed = false;
  /// The outcomes that make it true, as a set of `less`, `equal` and `greater`. Another operation
  /// counts as `equal` if it sets scc.
  unsigned outcomes = 0;

  friend auto operator<=>(const Condition&, const Condition&) = default;
};

class KnownConditions {
 public:
  /// Forgets what the step makes untrue, and learns what it sets.
  void execute(const Step& step);
  /// Returns false if the branch cannot go that way.
  bool assume_branch(const Step& branch, bool is_taken);
  void keep_only(const ScalarSet& registers);

  friend bool operator==(const KnownConditions&, const KnownConditions&) = default;

 private:
  bool assume(const Condition& condition);

  std::vector<Condition> truths_;       // Sorted.
  std::optional<Condition> scc_means_;  // The condition whose answer scc holds.
};

}  // namespace warpsmith::amdgcn
