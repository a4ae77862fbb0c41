// Finds each use of a load's result that some path reaches before the load's s_waitcnt.
//
// Vector memory operations finish in order, and so do those of LDS. Scalar and flat ones finish in
// any order, so only a count of 0 waits for one.
#include "amdgcn/analysis/waits.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/barriers.hpp"
#include "amdgcn/analysis/lacks.hpp"

namespace warpsmith::amdgcn {
namespace {

// An operation that may not have finished. Operations of one unit with the same result share an
// entry, so that the number of registers bounds the size of a state.
struct Pending {
  std::uint32_t key;   // Identifies the unit and the result.
  std::uint32_t step;  // The operation that needs the strictest wait.
  Counts needs;        // The largest counts that still wait for it.

  bool is_done() const { return needs.vm == most_vm && needs.lgkm == most_lgkm; }
};

std::uint32_t key_of(const Match& match) {
  const Access* result = result_of(match);
  const Registers registers = result != nullptr ? result->registers : Registers{.count = 0};
  return static_cast<std::uint32_t>(match.unit) << 24U |
         static_cast<std::uint32_t>(registers.file) << 20U |
         static_cast<std::uint32_t>(registers.first) << 8U |
         static_cast<std::uint32_t>(registers.count);
}

bool only_writes_lds(const Match& match) {
  return match.unit == Unit::lds && result_of(match) == nullptr;
}

// Sorted by key.
using State = std::vector<Pending>;

// Returns whether `into` changed.
bool merge(State& into, const State& from) {
  if (into.empty()) {
    into = from;
    return !from.empty();
  }
  bool has_changed = false;
  for (const Pending& pending : from) {
    const auto place = std::ranges::lower_bound(into, pending.key, {}, &Pending::key);
    if (place == into.end() || place->key != pending.key) {
      into.insert(place, pending);
      has_changed = true;
    } else if (pending.needs.vm < place->needs.vm || pending.needs.lgkm < place->needs.lgkm) {
      place->step = pending.step;
      place->needs = {std::min(pending.needs.vm, place->needs.vm),
                      std::min(pending.needs.lgkm, place->needs.lgkm)};
      has_changed = true;
    }
  }
  return has_changed;
}

class WaitFinder {
 public:
  WaitFinder(const Program& program, const Blocks& blocks, Rules rules)
      : steps_(program.steps),
        blocks_(blocks),
        is_cautious_(rules == Rules::cautious),
        publishes_lds_(is_cautious_ ? std::vector(steps_.size(), true)
                                    : barriers_that_publish_lds(program)),
        entries_(blocks.size()) {}

  std::vector<Lack> run() {
    std::vector<Lack> lacks;
    for (std::size_t first = 0, end = 0; first < blocks_.size(); first = end) {
      end = end_of_loops_from(first);
      settle(first, end);
      end = std::max(end, first + 1);
      // No later block leads back to these, so their states are final and can be freed.
      for (std::size_t block = first; block < end; ++block) {
        State state = std::exchange(entries_[block], {});
        run_block(blocks_[block], state, &lacks);
        for (const std::size_t next : blocks_[block].successors) {
          if (next >= end) {
            merge(entries_[next], state);
          }
        }
      }
    }
    std::ranges::stable_sort(lacks, {}, &Lack::step);
    const auto repeats = std::ranges::unique(lacks, {}, &Lack::step);
    lacks.erase(repeats.begin(), repeats.end());
    return lacks;
  }

 private:
  // The end of the loops that begin at the block, and of those that overlap them. It is `first`
  // itself if there is none.
  std::size_t end_of_loops_from(std::size_t first) const {
    std::size_t end = first;
    for (std::size_t block = first; block == first || block < end; ++block) {
      for (const std::size_t before : blocks_[block].predecessors) {
        end = before >= block ? std::max(end, before + 1) : end;
      }
    }
    return end;
  }

  // Runs the blocks until their states on entry no longer change. Sweeping forwards before going
  // back lets one pass serve every loop that has changed.
  void settle(std::size_t first, std::size_t end) {
    std::set<std::size_t> queue;
    for (std::size_t block = first; block < end; ++block) {
      queue.insert(queue.end(), block);
    }
    for (std::size_t block = first; !queue.empty();) {
      const auto next_due = queue.lower_bound(block);
      block = queue.extract(next_due != queue.end() ? next_due : queue.begin()).value();
      State state = entries_[block];
      run_block(blocks_[block], state, nullptr);
      for (const std::size_t next : blocks_[block].successors) {
        if (next < end && merge(entries_[next], state)) {
          queue.insert(next);
        }
      }
    }
  }

  void run_block(const BasicBlock& block, State& state, std::vector<Lack>* lacks) const {
    for (std::size_t index = block.first; index <= block.last; ++index) {
      apply(index, state, lacks);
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
    const Pending* latest = nullptr;
    for (const Pending& pending : state) {
      if (clash(index, steps_[pending.step]).empty()) {
        continue;
      }
      const bool is_unordered = pending.needs.lgkm < most_lgkm && !counts_in_order(state);
      wanted = {std::min(wanted.vm, pending.needs.vm),
                std::min(wanted.lgkm, is_unordered ? 0 : pending.needs.lgkm)};
      latest = latest == nullptr || pending.step > latest->step ? &pending : latest;
    }
    if (latest == nullptr) {
      return;
    }
    if (lacks != nullptr) {
      const Step& earlier = steps_[latest->step];
      lacks->push_back({index,
                        FindingKind::wait,
                        describe(step, clash(index, earlier), earlier),
                        {waitcnt_for(wanted)}});
    }
    wait(wanted, state);
  }

  // Returns "reads", "overwrites" or "passes", or "" if the step need not wait.
  std::string_view clash(std::size_t index, const Step& earlier) const {
    const Match& match = steps_[index].match;
    if (match.name != "s_barrier") {
      return early_use(match, earlier.match);
    }
    return only_writes_lds(earlier.match) && publishes_lds_[index] ? "passes" : "";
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

  // LLVM trusts no lgkmcnt but 0 while a scalar load is pending. But such a load only adds to the
  // count, so a count of N still proves that all but the last N LDS operations have finished.
  bool counts_in_order(const State& state) const {
    return !is_cautious_ || std::ranges::none_of(state, [&](const Pending& pending) {
      return steps_[pending.step].match.unit == Unit::scalar_memory;
    });
  }

  void wait(Counts counts, State& state) const {
    const bool is_ordered = counts.lgkm == 0 || counts_in_order(state);
    for (Pending& pending : state) {
      if (counts.vm <= pending.needs.vm) {
        pending.needs.vm = most_vm;
      }
      if (counts.lgkm <= pending.needs.lgkm && is_ordered) {
        pending.needs.lgkm = most_lgkm;
      }
    }
    std::erase_if(state, [](const Pending& pending) { return pending.is_done(); });
    if (!is_cautious_ && counts.lgkm < most_lgkm) {
      excuse_pipelined_write(state);
    }
  }

  // Code that counts its waits so as to leave a write and later reads pending is pipelined over
  // several buffers. Whether its next barrier needs that write depends on addresses.
  void excuse_pipelined_write(State& state) const {
    const auto write = std::ranges::find_if(
        state, [&](const Pending& pending) { return only_writes_lds(steps_[pending.step].match); });
    const auto is_later_read = [&](const Pending& pending) {
      return steps_[pending.step].match.unit == Unit::lds && pending.needs.lgkm < write->needs.lgkm;
    };
    if (write != state.end() && std::ranges::any_of(state, is_later_read)) {
      state.erase(write);
    }
  }

  void issue(std::size_t index, State& state) const {
    const Match& match = steps_[index].match;
    const std::uint32_t key = key_of(match);
    // A counter cannot exceed its maximum, so an operation with that many after it has finished.
    // LLVM does not rely on this.
    const int margin = is_cautious_ ? 1 : 0;
    for (Pending& pending : state) {
      const bool is_behind = steps_[pending.step].match.unit == match.unit;
      if (is_behind && match.unit == Unit::global) {
        pending.needs.vm = std::min(pending.needs.vm + 1, most_vm - margin);
      } else if (is_behind && match.unit == Unit::lds) {
        pending.needs.lgkm = std::min(pending.needs.lgkm + 1, most_lgkm - margin);
      }
    }
    // A wait for this operation also covers an earlier one with the same unit and result.
    std::erase_if(state,
                  [&](const Pending& pending) { return pending.key == key || pending.is_done(); });
    const bool counts_in_vm = match.unit == Unit::global || match.unit == Unit::flat;
    const Counts needs = {counts_in_vm ? 0 : most_vm, match.unit != Unit::global ? 0 : most_lgkm};
    state.insert(std::ranges::lower_bound(state, key, {}, &Pending::key),
                 {key, static_cast<std::uint32_t>(index), needs});
  }

  const std::vector<Step>& steps_;
  const Blocks& blocks_;
  bool is_cautious_;
  std::vector<bool> publishes_lds_;  // For each step that is a barrier.
  std::vector<State> entries_;       // The state on entry to each block.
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

std::vector<Lack> find_missing_waits(const Program& program, const Blocks& blocks, Rules rules) {
  return WaitFinder(program, blocks, rules).run();
}

}  // namespace warpsmith::amdgcn
