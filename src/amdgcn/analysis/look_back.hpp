// The backward search that every wait-state rule uses.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "amdgcn/analysis/lacks.hpp"

namespace warpsmith::amdgcn {

/// Finds how many wait states one instruction is missing, on the worst path to it.
class LookBack {
 public:
  /// Returns the wait states that must follow an earlier step, or nothing if the rule does not
  /// apply to that step.
  using Rule = std::function<std::optional<int>(const Step& earlier)>;

  /// No rule needs more wait states than this.
  static constexpr int most_states = 20;

  /// What the searches from all instructions share.
  struct Search {
    const Program& program;
    const Blocks& blocks;
    Rules rules;
    std::span<const int> added;  ///< The wait states assumed to be inserted before each step.
  };

  LookBack(const Search& search, std::size_t block, std::size_t index)
      : search_(search), block_(block), index_(index) {}

  const Step& step() const { return search_.program.steps[index_]; }
  const Match& match() const { return step().match; }
  Gpu gpu() const { return search_.program.gpu; }
  bool is_cautious() const { return search_.rules == Rules::cautious; }

  /// On each path, checks the distance to the nearest earlier step that the rule applies to.
  /// `action` says what that step does to `registers`, for the message.
  /// No step further back than `reach` wait states is asked.
  void require(std::string_view action, std::optional<Registers> registers, const Rule& rule,
               int reach = most_states);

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

  const Search& search_;
  std::size_t block_;
  std::size_t index_;
  std::optional<Shortfall> worst_;
};

bool writes(const Match& match, const Registers& registers);

/// Matrix instructions count as VALU instructions.
bool is_valu(const Match& match);

/// Applies the rules in which either the earlier or the current step is a matrix or dot
/// instruction.
void require_matrix_states(LookBack& look);
/// The same for gfx908, whose rules are all about AGPRs.
void require_agpr_states(LookBack& look);

}  // namespace warpsmith::amdgcn
