// The module variables through which the code that `DebugOptions` adds reports to the runtime.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "warpsmith/support/geometry.hpp"

namespace warpsmith::debug {

inline constexpr std::string_view variable_prefix = "__warpsmith_";

/// A `.const .s64` with the limit of every bounded wait, in nanoseconds.
inline constexpr std::string_view wait_limit_variable = "__warpsmith_limit";
inline constexpr auto longest_wait_limit =
    std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::nanoseconds::max());

/// Each bounded wait has a numbered `.global .u64`, in which the runtime puts the address of the
/// wait's `WaitReport`. The first thread to give up exchanges it for 0, so it alone writes there.
inline constexpr std::string_view wait_variable_prefix = "__warpsmith_wait_";

/// The comments before that variable describe the wait. Each line starts with one of these.
inline constexpr std::string_view function_comment = "// in function ";
inline constexpr std::string_view origin_comment = "// written at ";
inline constexpr std::string_view shared_comment = "// reports the address of ";

/// Only the assembler knows where each shared variable lies. A report is therefore followed by the
/// 32-bit address of each variable that a `shared_comment` names.
struct WaitReport {
  std::uint32_t is_written;
  std::uint32_t address;
  std::uint32_t parity;
  Dim3 block;
  Dim3 thread;
};

/// Each timed region has a `.global` array of `CycleSlot`, with the region's name after this
/// prefix. It has a row for each group of multiprocessors, so that few warps add to one address,
/// and a column for each warp of a block.
inline constexpr std::string_view cycles_variable_prefix = "__warpsmith_cycles_";
inline constexpr std::uint32_t cycle_rows = 32;
inline constexpr std::uint32_t cycle_columns = 32;

struct CycleSlot {
  std::uint64_t cycles;
  std::uint64_t passes;
};

}  // namespace warpsmith::debug
