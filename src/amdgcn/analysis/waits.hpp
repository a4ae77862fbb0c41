// The counters of `s_waitcnt`, for the analysis and for the CPU device.
#pragma once

#include <string>

#include "amdgcn/checker/match.hpp"

namespace warpsmith::amdgcn {

// A count at its maximum waits for nothing.
inline constexpr int most_vm = 63;
inline constexpr int most_lgkm = 15;

struct Counts {
  int vm = most_vm;
  int lgkm = most_lgkm;
};

Counts counts_of(const Instruction& waitcnt);
/// "s_waitcnt vmcnt(1)"
std::string waitcnt_for(Counts counts);

bool is_memory(Unit unit);
/// Returns the registers that a memory instruction loads into, or null if there are none.
const Access* result_of(const Match& match);
/// Returns "reads" or "overwrites" if `later` must wait for the result of `load`, and otherwise "".
std::string_view early_use(const Match& later, const Match& load);

}  // namespace warpsmith::amdgcn
