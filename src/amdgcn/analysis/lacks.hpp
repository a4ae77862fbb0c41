// Missing waits and wait states.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "amdgcn/analysis/flow.hpp"

namespace warpsmith::amdgcn {

/// AMD's manuals and LLVM do not always agree on what the hardware needs.
enum class Rules : std::uint8_t {
  cautious,  ///< Everything that either asks for. The builder follows these.
  certain,   ///< Only what both ask for, or what has been measured on a card.
};

/// A wait or wait states that are missing before a step. In a list, each entry assumes that the
/// earlier ones have been fixed.
struct Lack {
  std::size_t step;
  FindingKind kind;
  std::string problem;
  std::vector<std::string> cure;  ///< The instructions to insert.
};

/// The problem, and then the cure.
std::string to_string(const Lack& lack);

/// Each list has a step at most once. For the blocks of `blocks_of`, it is in the steps' order.
std::vector<Lack> find_missing_waits(const Program& program, const Blocks& blocks, Rules rules);
std::vector<Lack> find_missing_states(const Program& program, const Blocks& blocks, Rules rules);

/// Reports an error for what the certain rules miss on a possible path, and a warning for what only
/// the cautious rules miss there.
void report_lacks(const Program& program, const Report& report);

}  // namespace warpsmith::amdgcn
