// The backward search that every wait-state rule uses.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// Finds how many wait states one instruction is missing, on the worst path to it.
class LookBack {
 public:
  /// Returns the wait states that must follow an earlier step, or nothing if the rule does not
  /// apply to that step.
  using Rule = std::function<std::optional<int>(const Step& earlier)>;

  /// `added` holds the extra wait states that are assumed to be inserted before each step.
  LookBack(const Program& program, std::size_t index, std::span<const int> added)
      : program_(program), index_(index), added_(added) {}

  const Step& step() const { return program_.steps[index_]; }
  const Match& match() const { return step().match; }
  Gpu gpu() const { return program_.gpu; }

  /// On each path, checks the distance to the nearest earlier step that the rule applies to.
  /// `action` says what that step does to `registers`, for the message.
  void require(std::string_view action, std::optional<Registers> registers, const Rule& rule);

  /// Requires `states` wait states after the nearest write to the registers by a step that
  /// `is_writer` accepts.
  void after_write(const Registers& registers, int states, bool (*is_writer)(const Match&));

  int missing_states() const { return worst_ ? worst_->needed - worst_->present : 0; }
  /// Call this only if wait states are missing.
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

/// Matrix instructions count as VALU instructions.
bool is_valu(const Match& match);

/// Applies the rules in which either the earlier or the current step is a matrix or dot
/// instruction.
void require_matrix_states(LookBack& look);

}  // namespace warpsmith::amdgcn
