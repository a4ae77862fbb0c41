#include "amdgcn/analysis/look_back.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

constexpr int states_of_longest_nop = 16;

int states_given_by(const Step& step) {
  if (step.match.name != "s_nop") {
    return 1;
  }
  return static_cast<int>(step.instruction.operands.at(0).integer & (states_of_longest_nop - 1)) +
         1;
}

bool writes_all_of(const Match& match, const Registers& registers) {
  return std::ranges::any_of(match.accesses, [&](const Access& access) {
    const Registers& own = access.registers;
    return access.is_written && own.overlaps(registers) && own.first <= registers.first &&
           own.first + own.count >= registers.first + registers.count;
  });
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
                       const Rule& rule, int reach) {
  struct Visit {
    std::size_t block;
    std::size_t index;
    int states;  // The wait states between this step's start and the step being checked.
  };
  // Returns whether the search goes on in the block's predecessors.
  const auto walk_to_start = [&](Visit& visit) {
    while (visit.index > search_.blocks[visit.block].first && visit.states < reach) {
      const Step& earlier = search_.program.steps[--visit.index];
      if (const std::optional<int> needed = rule(earlier)) {
        if (*needed - visit.states > missing_states()) {
          worst_ = {&earlier, *needed, visit.states, action, registers};
        }
        return false;
      }
      visit.states += states_given_by(earlier) + search_.added[visit.index];
    }
    return visit.states < reach;
  };
  std::vector<Visit> open;
  std::map<std::size_t, int> fewest_after_block;
  const auto follow = [&](Visit visit) {
    if (!walk_to_start(visit)) {
      return;
    }
    for (const std::size_t before : search_.blocks[visit.block].predecessors) {
      int& fewest = fewest_after_block.try_emplace(before, reach).first->second;
      if (visit.states < fewest) {
        fewest = visit.states;
        open.push_back({before, search_.blocks[before].last + 1, visit.states});
      }
    }
  };
  // Most searches end in the first block, so it is followed without allocating `open`.
  follow({block_, index_, 0});
  while (!open.empty()) {
    const Visit visit = open.back();
    open.pop_back();
    follow(visit);
  }
}

// If a scalar instruction has since replaced the value, the manual's rule no longer clearly
// applies. LLVM still counts from the earlier write.
void LookBack::after_write(const Registers& registers, int states,
                           bool (*is_writer)(const Match&)) {
  const auto rule = [&](const Step& earlier) -> std::optional<int> {
    if (is_writer(earlier.match) && writes(earlier.match, registers)) {
      return states;
    }
    const bool is_replaced =
        earlier.match.unit == Unit::salu && writes_all_of(earlier.match, registers);
    return is_replaced && !is_cautious() ? std::optional(0) : std::nullopt;
  };
  require("writes", registers, std::cref(rule), states);
}

Lack LookBack::lack() const {
  const std::string problem = fmt::format(
      "'{}' needs {} after {}, which {}{}, but has {}", step().instruction.mnemonic,
      count_of(worst_->needed, "wait state"), worst_->earlier->describe(), worst_->action,
      worst_->registers ? " " + to_string(*worst_->registers) : "", worst_->present);
  return {index_, FindingKind::hazard, problem, nops_for(missing_states())};
}

}  // namespace warpsmith::amdgcn
