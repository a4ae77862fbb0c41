// The counters of `s_waitcnt`, for the analysis and for the CPU device.
#pragma once

#include <string>

#include "amdgcn/checker/match.hpp"

namespace warpsmith::amdgcn {

// At its greatest value, a count waits for nothing.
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
/// The registers that a memory instruction loads. Null if it has none.
const Access* result_of(const Match& match);
/// "reads" or "overwrites", if `later` must wait for what `load` brings. Otherwise nothing.
std::string_view early_use(const Match& later, const Match& load);

}  // namespace warpsmith::amdgcn
