#include "amdgcn/analysis/look_back.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

// No rule asks for more.
constexpr int most_states = 20;
constexpr int states_of_longest_nop = 16;

int states_given_by(const Step& step) {
  if (step.match.name != "s_nop") {
    return 1;
  }
  return static_cast<int>(step.instruction.operands.at(0).integer & (states_of_longest_nop - 1)) +
         1;
}

std::vector<std::string> nops_for(int states) {
  std::vector<std::string> nops;
  for (; states > 0; states -= states_of_longest_nop) {
    nops.push_back(fmt::format("s_nop {}", std::min(states, states_of_longest_nop) - 1));
  }
  return nops;
}

}  // namespace

bool writes(const Match& match, const Registers& registers) {
  return std::ranges::any_of(match.accesses, [&](const Access& access) {
    return access.is_written && access.registers.overlaps(registers);
  });
}

bool is_valu(const Match& match) {
  return match.unit == Unit::valu || match.unit == Unit::transcendental ||
         match.unit == Unit::dot || match.unit == Unit::matrix;
}

void LookBack::require(std::string_view action, std::optional<Registers> registers,
                       const Rule& rule) {
  struct Visit {
    std::size_t index;
    int states;  // From before this step to before ours.
  };
  std::vector<Visit> open = {{index_, 0}};
  std::map<std::size_t, int> fewest_at_branch;
  while (!open.empty()) {
    const Visit visit = open.back();
    open.pop_back();
    for (const std::size_t before : program_.steps[visit.index].predecessors) {
      const Step& earlier = program_.steps[before];
      if (earlier.successors.size() > 1) {
        int& fewest = fewest_at_branch.try_emplace(before, most_states).first->second;
        if (visit.states >= fewest) {
          continue;
        }
        fewest = visit.states;
      }
      const std::optional<int> needed = rule(earlier);
      const int states = visit.states + states_given_by(earlier) + added_[before];
      if (needed && *needed - visit.states > missing_states()) {
        worst_ = {&earlier, *needed, visit.states, action, registers};
      } else if (!needed && states < most_states) {
        open.push_back({before, states});
      }
    }
  }
}

void LookBack::after_write(const Registers& registers, int states,
                           bool (*is_writer)(const Match&)) {
  require("writes", registers, [&](const Step& earlier) {
    return is_writer(earlier.match) && writes(earlier.match, registers) ? std::optional(states)
                                                                        : std::nullopt;
  });
}

Lack LookBack::lack() const {
  const std::string problem = fmt::format(
      "'{}' needs {} after {}, which {}{}, but has {}", step().instruction.mnemonic,
      count_of(worst_->needed, "wait state"), worst_->earlier->describe(), worst_->action,
      worst_->registers ? " " + to_string(*worst_->registers) : "", worst_->present);
  return {index_, FindingKind::hazard, problem, nops_for(missing_states())};
}

}  // namespace warpsmith::amdgcn
