// Finds each use of a load's result that some path reaches before the load's s_waitcnt.
//
// Vector memory operations finish in order, and so do those of LDS. Scalar and flat ones finish in
// any order, so only a count of 0 waits for one.
#include "amdgcn/analysis/waits.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {
namespace {

// An operation that may not have finished. `needs` holds the largest counts that still wait for it.
struct Pending {
  std::size_t step;
  Counts needs;

  bool is_done() const { return needs.vm == most_vm && needs.lgkm == most_lgkm; }
};

// Sorted by step.
using State = std::vector<Pending>;

// Returns whether `into` changed.
bool merge(State& into, const State& from) {
  bool has_changed = false;
  for (const Pending& pending : from) {
    const auto place = std::ranges::lower_bound(into, pending.step, {}, &Pending::step);
    if (place == into.end() || place->step != pending.step) {
      into.insert(place, pending);
      has_changed = true;
    } else if (pending.needs.vm < place->needs.vm || pending.needs.lgkm < place->needs.lgkm) {
      place->needs = {std::min(pending.needs.vm, place->needs.vm),
                      std::min(pending.needs.lgkm, place->needs.lgkm)};
      has_changed = true;
    }
  }
  return has_changed;
}

class WaitFinder {
 public:
  explicit WaitFinder(const Program& program) : steps_(program.steps) {}

  std::vector<Lack> run() {
    std::set<std::size_t> queue;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (starts_block(i)) {
        entries_[i];
        queue.insert(i);
      }
    }
    while (!queue.empty()) {
      const std::size_t first = queue.extract(queue.begin()).value();
      State state = entries_[first];
      for (const std::size_t next : steps_[run_block(first, state, nullptr)].successors) {
        if (merge(entries_[next], state)) {
          queue.insert(next);
        }
      }
    }
    std::vector<Lack> lacks;
    for (auto& [first, state] : entries_) {
      run_block(first, state, &lacks);
    }
    return lacks;
  }

 private:
  bool starts_block(std::size_t index) const {
    const std::vector<std::size_t>& before = steps_[index].predecessors;
    return before.size() != 1 || before[0] + 1 != index || steps_[before[0]].successors.size() > 1;
  }

  // Returns the block's last step.
  std::size_t run_block(std::size_t index, State& state, std::vector<Lack>* lacks) const {
    while (true) {
      apply(index, state, lacks);
      if (index + 1 == steps_.size() || starts_block(index + 1)) {
        return index;
      }
      ++index;
    }
  }

  void apply(std::size_t index, State& state, std::vector<Lack>* lacks) const {
    const Step& step = steps_[index];
    if (step.match.name == "s_waitcnt") {
      wait(counts_of(step.instruction), state);
      return;
    }
    find_early_uses(index, state, lacks);
    if (step.match.name == "s_swappc_b64" || step.match.name == "s_setpc_b64") {
      state.clear();  // A function begins by waiting for everything.
    } else if (is_memory(step.match.unit)) {
      issue(index, state);
    }
  }

  // A reported load then counts as waited for, so that one missing wait gives one error.
  void find_early_uses(std::size_t index, State& state, std::vector<Lack>* lacks) const {
    const Step& step = steps_[index];
    Counts wanted;
    std::string problem;
    for (const Pending& pending : state) {
      const std::string_view action = clash(step, steps_[pending.step]);
      if (action.empty()) {
        continue;
      }
      const bool is_unordered = has_scalar_load(state) && pending.needs.lgkm < most_lgkm;
      wanted = {std::min(wanted.vm, pending.needs.vm),
                std::min(wanted.lgkm, is_unordered ? 0 : pending.needs.lgkm)};
      if (lacks != nullptr) {
        problem = describe(step, action, steps_[pending.step]);
      }
    }
    if (wanted.vm == most_vm && wanted.lgkm == most_lgkm) {
      return;
    }
    if (lacks != nullptr) {
      lacks->push_back({index, FindingKind::wait, problem, {waitcnt_for(wanted)}});
    }
    wait(wanted, state);
  }

  // Returns "reads", "overwrites" or "passes", or "" if the step need not wait.
  static std::string_view clash(const Step& step, const Step& earlier) {
    const bool writes_lds = earlier.match.unit == Unit::lds && result_of(earlier.match) == nullptr;
    return writes_lds && step.match.name == "s_barrier" ? "passes"
                                                        : early_use(step.match, earlier.match);
  }

  static std::string describe(const Step& step, std::string_view action, const Step& earlier) {
    const Access* result = result_of(earlier.match);
    if (result == nullptr) {
      return fmt::format("'s_barrier' waits for no memory, and {} may not have written LDS yet",
                         earlier.describe());
    }
    return fmt::format("'{}' {} what {} may still be loading into {}", step.instruction.mnemonic,
                       action, earlier.describe(), to_string(result->registers));
  }

  bool has_scalar_load(const State& state) const {
    return std::ranges::any_of(state, [&](const Pending& pending) {
      return steps_[pending.step].match.unit == Unit::scalar_memory;
    });
  }

  void wait(Counts counts, State& state) const {
    const bool is_ordered = counts.lgkm == 0 || !has_scalar_load(state);
    for (Pending& pending : state) {
      if (counts.vm <= pending.needs.vm) {
        pending.needs.vm = most_vm;
      }
      if (counts.lgkm <= pending.needs.lgkm && is_ordered) {
        pending.needs.lgkm = most_lgkm;
      }
    }
    std::erase_if(state, [](const Pending& pending) { return pending.is_done(); });
  }

  void issue(std::size_t index, State& state) const {
    const Match& match = steps_[index].match;
    const Access* result = result_of(match);
    // A wait for this operation also covers an earlier one with the same unit and result, so drop
    // that.
    std::erase_if(state, [&](const Pending& pending) {
      const Match& earlier = steps_[pending.step].match;
      const Access* other = result_of(earlier);
      return earlier.unit == match.unit &&
             (result == nullptr ? other == nullptr
                                : other != nullptr && other->registers == result->registers);
    });
    for (Pending& pending : state) {
      const bool is_behind = steps_[pending.step].match.unit == match.unit;
      if (is_behind && match.unit == Unit::global) {
        pending.needs.vm = std::min(pending.needs.vm + 1, most_vm - 1);
      } else if (is_behind && match.unit == Unit::lds) {
        pending.needs.lgkm = std::min(pending.needs.lgkm + 1, most_lgkm - 1);
      }
    }
    const bool counts_in_vm = match.unit == Unit::global || match.unit == Unit::flat;
    merge(state,
          {{index, {counts_in_vm ? 0 : most_vm, match.unit != Unit::global ? 0 : most_lgkm}}});
  }

  const std::vector<Step>& steps_;
  std::map<std::size_t, State> entries_;  // The state on entry to each basic block.
};

}  // namespace

Counts counts_of(const Instruction& waitcnt) {
  Counts counts;
  for (const Operand& operand : waitcnt.operands) {
    const bool is_call = operand.kind == Operand::Kind::call && !operand.arguments.empty();
    const std::int64_t value = is_call ? operand.arguments[0].integer : operand.integer;
    if (!is_call) {
      counts = {static_cast<int>((value & 0xF) | (value >> 14 & 3) << 4),
                static_cast<int>(value >> 8 & 0xF)};
    } else if (operand.name.starts_with("vmcnt")) {
      counts.vm = static_cast<int>(std::clamp<std::int64_t>(value, 0, most_vm));
    } else if (operand.name.starts_with("lgkmcnt")) {
      counts.lgkm = static_cast<int>(std::clamp<std::int64_t>(value, 0, most_lgkm));
    }
  }
  return counts;
}

std::string waitcnt_for(Counts counts) {
  return fmt::format("s_waitcnt{}{}",
                     counts.vm < most_vm ? fmt::format(" vmcnt({})", counts.vm) : "",
                     counts.lgkm < most_lgkm ? fmt::format(" lgkmcnt({})", counts.lgkm) : "");
}

bool is_memory(Unit unit) {
  return unit == Unit::scalar_memory || unit == Unit::lds || unit == Unit::global ||
         unit == Unit::flat;
}

const Access* result_of(const Match& match) {
  const auto found = std::ranges::find_if(match.accesses, [](const Access& access) {
    return access.is_written && access.role != Access::Role::implicit;
  });
  return found == match.accesses.end() ? nullptr : &*found;
}

std::string_view early_use(const Match& later, const Match& load) {
  const Access* result = result_of(load);
  if (result == nullptr) {
    return "";
  }
  const bool lands_later =
      later.unit == load.unit && (load.unit == Unit::global || load.unit == Unit::lds);
  for (const Access& access : later.accesses) {
    if (access.registers.overlaps(result->registers) &&
        (!lands_later || access.role != Access::Role::result)) {
      return access.is_read ? "reads" : "overwrites";
    }
  }
  return "";
}

std::vector<Lack> find_missing_waits(const Program& program) {
  return WaitFinder(program).run();
}

}  // namespace warpsmith::amdgcn
