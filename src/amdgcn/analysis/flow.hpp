// The control flow of a program, as basic blocks.
#pragma once

#include <cstddef>
#include <vector>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// The steps from `first` to `last` inclusive, which execution enters only at the first.
struct BasicBlock {
  std::size_t first;
  std::size_t last;
  std::vector<std::size_t> successors = {};
  std::vector<std::size_t> predecessors = {};
};

/// Sorted by their first step.
using Blocks = std::vector<BasicBlock>;

Blocks blocks_of(const Program& program);

/// Copies each block once for each set of scalar conditions that is known on entry to it, and
/// leaves out the edges that contradict them. Every path that can really be taken remains.
Blocks without_impossible_paths(const Program& program, const Blocks& blocks);

}  // namespace warpsmith::amdgcn
