// Tests that need the tcgen05 instructions.
#pragma once

#include "harness/harness.hpp"

namespace warpsmith::test {

/// A strict CPU device with the target sm_100a.
Device blackwell_cpu(CpuOptions options = {});

/// Each is empty if there is such a GPU.
std::string why_no_blackwell();
std::string why_no_hopper_or_blackwell();

#define NEEDS_BLACKWELL() \
  SKIP_UNLESS(::warpsmith::test::why_no_blackwell().empty(), ::warpsmith::test::why_no_blackwell())

#define NEEDS_HOPPER_OR_BLACKWELL()                                    \
  SKIP_UNLESS(::warpsmith::test::why_no_hopper_or_blackwell().empty(), \
              ::warpsmith::test::why_no_hopper_or_blackwell())

/// Like `TEST_ON_EVERY_HOPPER`, for a body that needs tcgen05.
#define TEST_ON_EVERY_BLACKWELL(function, name)     \
  void function(const ::warpsmith::Device& device); \
  TEST_CASE(name " (cpu)") {                        \
    function(::warpsmith::test::blackwell_cpu());   \
  }                                                 \
  TEST_CASE(name " (cuda)", "[gpu][blackwell]") {   \
    NEEDS_BLACKWELL();                              \
    function(::warpsmith::Device::cuda());          \
  }                                                 \
  void function(const ::warpsmith::Device& device)

/// For a body that runs on both. The CPU device runs it as each of them.
#define TEST_ON_HOPPER_AND_BLACKWELL(function, name) \
  void function(const ::warpsmith::Device& device);  \
  TEST_CASE(name " (cpu, sm_100a)") {                \
    function(::warpsmith::test::blackwell_cpu());    \
  }                                                  \
  TEST_ON_CPU_AND_GPU(function, name, NEEDS_HOPPER_OR_BLACKWELL)

}  // namespace warpsmith::test
