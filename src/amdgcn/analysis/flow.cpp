#include "amdgcn/analysis/flow.hpp"

#include <algorithm>
#include <set>

#include "amdgcn/analysis/known_conditions.hpp"

namespace warpsmith::amdgcn {
namespace {

// Further copies of a block are replaced by one that assumes nothing, so growth stays linear.
constexpr std::size_t most_block_copies = 8;

bool starts_block(const std::vector<Step>& steps, std::size_t index) {
  const std::vector<std::size_t>& before = steps[index].predecessors;
  return before.size() != 1 || before[0] + 1 != index || steps[before[0]].successors.size() > 1;
}

void link(Blocks& blocks, std::size_t from, std::size_t to) {
  blocks[from].successors.push_back(to);
  blocks[to].predecessors.push_back(from);
}

// The blocks where execution may begin: those that no earlier one of them leads to.
std::vector<std::size_t> entries_of(const Blocks& blocks) {
  std::vector<std::size_t> entries;
  std::vector<bool> is_reached(blocks.size());
  for (std::size_t entry = 0; entry < blocks.size(); ++entry) {
    if (is_reached[entry]) {
      continue;
    }
    entries.push_back(entry);
    for (std::vector<std::size_t> open = {entry}; !open.empty();) {
      const std::size_t block = open.back();
      open.pop_back();
      if (!is_reached[block]) {
        is_reached[block] = true;
        std::ranges::copy(blocks[block].successors, std::back_inserter(open));
      }
    }
  }
  return entries;
}

// For each block, the scalar registers whose value on entry may decide a later branch.
std::vector<ScalarSet> deciding_registers(const Program& program, const Blocks& blocks) {
  std::vector<ScalarSet> on_entry(blocks.size());
  std::set<std::size_t> queue;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    queue.insert(queue.end(), block);
  }
  while (!queue.empty()) {
    const std::size_t index = queue.extract(std::prev(queue.end())).value();
    const BasicBlock& block = blocks[index];
    ScalarSet deciding;
    for (const std::size_t next : block.successors) {
      deciding |= on_entry[next];
    }
    for (std::size_t step = block.last + 1; step-- > block.first;) {
      trace_deciding_registers(program.steps[step], deciding);
    }
    if (deciding != on_entry[index]) {
      on_entry[index] = deciding;
      queue.insert(block.predecessors.begin(), block.predecessors.end());
    }
  }
  return on_entry;
}

class PathSplitter {
 public:
  PathSplitter(const Program& program, const Blocks& blocks)
      : program_(program),
        blocks_(blocks),
        deciding_(deciding_registers(program, blocks)),
        copies_(blocks.size()) {}

  Blocks run() {
    for (const std::size_t entry : entries_of(blocks_)) {
      copy_for(entry, {});
    }
    while (!open_.empty()) {
      follow(open_.extract(open_.begin()).value());
    }
    return numbered_copies();
  }

 private:
  // A block, and the number of one of its copies.
  using CopyId = std::pair<std::size_t, std::size_t>;

  struct Copy {
    KnownConditions known;
    std::vector<CopyId> successors = {};
  };

  CopyId copy_for(std::size_t block, KnownConditions known) {
    known.keep_only(deciding_[block]);
    std::vector<Copy>& copies = copies_[block];
    auto found = std::ranges::find(copies, known, &Copy::known);
    if (found == copies.end() && copies.size() >= most_block_copies) {
      known = {};
      found = std::ranges::find(copies, known, &Copy::known);
    }
    const CopyId id = {block, found - copies.begin()};
    if (found == copies.end()) {
      copies.push_back({std::move(known)});
      open_.insert(id);
    }
    return id;
  }

  void follow(CopyId id) {
    const BasicBlock& block = blocks_[id.first];
    KnownConditions known = copies_[id.first][id.second].known;
    for (std::size_t step = block.first; step <= block.last; ++step) {
      known.execute(program_.steps[step]);
    }
    for (const std::size_t next : block.successors) {
      KnownConditions on_edge = known;
      const bool is_taken = blocks_[next].first != block.last + 1;
      const bool is_choice = block.successors.size() > 1;
      if (!is_choice || on_edge.assume_branch(program_.steps[block.last], is_taken)) {
        const CopyId successor = copy_for(next, std::move(on_edge));
        copies_[id.first][id.second].successors.push_back(successor);
      }
    }
  }

  Blocks numbered_copies() const {
    Blocks split;
    std::vector<std::size_t> first_copy;
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      first_copy.push_back(split.size());
      split.insert(split.end(), copies_[block].size(), {blocks_[block].first, blocks_[block].last});
    }
    std::size_t from = 0;
    for (const std::vector<Copy>& copies : copies_) {
      for (const Copy& copy : copies) {
        for (const auto& [block, number] : copy.successors) {
          link(split, from, first_copy[block] + number);
        }
        ++from;
      }
    }
    return split;
  }

  const Program& program_;
  const Blocks& blocks_;
  std::vector<ScalarSet> deciding_;
  std::vector<std::vector<Copy>> copies_;
  std::set<CopyId> open_;
};

}  // namespace

Blocks blocks_of(const Program& program) {
  Blocks blocks;
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    if (starts_block(program.steps, index)) {
      blocks.push_back({index, index});
    }
    blocks.back().last = index;
  }
  for (std::size_t from = 0; from < blocks.size(); ++from) {
    for (const std::size_t step : program.steps[blocks[from].last].successors) {
      const auto to = std::ranges::lower_bound(blocks, step, {}, &BasicBlock::first);
      link(blocks, from, static_cast<std::size_t>(to - blocks.begin()));
    }
  }
  return blocks;
}

Blocks without_impossible_paths(const Program& program, const Blocks& blocks) {
  return PathSplitter(program, blocks).run();
}

}  // namespace warpsmith::amdgcn
