// What ptxas and the CPU device's statistics say of a kernel.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "harness/harness.hpp"

namespace warpsmith::test {

/// With no spill, no warning, and no C75xx message of lost wgmma overlap, under each of ptxas 13.0,
/// 12.8 and 12.4 that knows the target. The test counts as skipped if one of them is missing.
void check_assembles_cleanly(const std::string& text, const std::string& target);

struct MainLoop {
  std::size_t instructions = 0;
  std::size_t in_a_plain_turn = 0;  // One that stores no part, and whose stage is already full.
  std::size_t multiplies = 0;
};

/// In SASS: the innermost loop around the first matrix product.
MainLoop measure_main_loop(const std::string& text, const std::string& target = "sm_90a");

/// Of all that `work` launches on the CPU device that it is given.
std::uint64_t bank_conflicts_in(const std::function<void(const Device&)>& work);

}  // namespace warpsmith::test
