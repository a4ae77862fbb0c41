#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "warpsmith/runtime/findings.hpp"

namespace warpsmith {

/// How a device compiles modules, and what it may write. By default it writes nothing.
struct ModuleOptions {
  /// Keeps machine code here between runs. Any number of processes may share the folder.
  std::string cache_folder = {};
  /// Beyond this, the entries that were used longest ago are removed.
  std::uint64_t cache_bytes = std::uint64_t{1} << 30U;
  /// Saves the text of each module here.
  std::string dump_folder = {};
  /// Has the compiler map the machine code to lines, for a profiler.
  bool line_info = false;
  /// Takes this device's warnings in place of the process's handler, from any thread: a spill or
  /// another loss of speed that the compiler reports, or trouble with either folder.
  WarningHandler warn = {};
  /// Applies to this device's warnings and launches in place of the process's rules.
  std::optional<FindingRules> rules = {};

  /// From WARPSMITH_CACHE_DIR, WARPSMITH_CACHE_BYTES, WARPSMITH_DUMP_DIR and WARPSMITH_LINE_INFO.
  static ModuleOptions from_environment();
};

}  // namespace warpsmith
