// The search that every rule for wait states uses.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// What one instruction lacks, on the worst path to it.
class LookBack {
 public:
  /// The wait states that must follow an earlier step, or nothing if the rule is not about it.
  using Rule = std::function<std::optional<int>(const Step& earlier)>;

  /// `added` has the wait states that are taken to stand before each step.
  LookBack(const Program& program, std::size_t index, std::span<const int> added)
      : program_(program), index_(index), added_(added) {}

  const Step& step() const { return program_.steps[index_]; }
  const Match& match() const { return step().match; }
  Gpu gpu() const { return program_.gpu; }

  /// On each path, holds the step to the nearest earlier one that the rule is about. `action` is
  /// what that one does to `registers`.
  void require(std::string_view action, std::optional<Registers> registers, const Rule& rule);

  /// After the nearest step that `is_writer` picks among those that write the registers.
  void after_write(const Registers& registers, int states, bool (*is_writer)(const Match&));

  int missing_states() const { return worst_ ? worst_->needed - worst_->present : 0; }
  /// Only if some are missing.
  Lack lack() const;

 private:
  struct Shortfall {
    const Step* earlier;
    int needed;
    int present;
    std::string_view action;
    std::optional<Registers> registers;
  };

  const Program& program_;
  std::size_t index_;
  std::span<const int> added_;
  std::optional<Shortfall> worst_;
};

bool writes(const Match& match, const Registers& registers);

/// The matrix instructions are among them.
bool is_valu(const Match& match);

/// Those of matrix and dot instructions, whichever of the two steps that is.
void require_matrix_states(LookBack& look);

}  // namespace warpsmith::amdgcn
