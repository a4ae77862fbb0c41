// Lines made from the AMDGCN spec, and what llvm-mc and `match` each say of them.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "amdgcn/checker/tables.hpp"

namespace warpsmith::test::amdgcn_sweep {

using amdgcn::Gpu;

/// The standard's distributions differ between libraries, and a seed must mean the same in all.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(int count) { return between(1, count) == 1; }
  template <class Range>
  auto pick(const Range& range) {
    return range[between(0, std::ssize(range) - 1)];
  }
  /// One of the words, which have blanks between them.
  std::string word(std::string_view words);

 private:
  std::mt19937_64 engine_;
};

struct Line {
  std::string name;
  std::string suffix;
  std::vector<std::string> operands = {};
  std::vector<std::string> modifiers = {};

  std::string text() const;
};

// sweep_examples.cpp
std::string registers_text(std::string_view file, std::int64_t first, std::int64_t count);
/// A line that the form accepts on one of its GPUs.
Line example_of(const amdgcn::spec::Form& form, Gpu gpu, Dice& dice);

// sweep_near_misses.cpp
/// The line with one change, which owes nothing to the spec. It may still be valid.
Line near_miss_of(Line line, Dice& dice);

// sweep_referee.cpp
struct Case {
  std::string text;
  Gpu gpu;
  bool must_pass = false;
  bool must_fail = false;
};

struct Tally {
  std::size_t lines = 0;
  std::size_t refused = 0;  ///< By llvm-mc.
  std::vector<std::string> disagreements = {};
};

/// Examples of one form in `stride`: each on its GPUs, and on those that lack it.
std::vector<Case> example_cases(std::uint64_t seed, int stride);
std::vector<Case> near_miss_cases(std::uint64_t seed, int count);
Tally judge(const std::vector<Case>& cases);

}  // namespace warpsmith::test::amdgcn_sweep
