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
  /// When the cache exceeds this size, the least recently used entries are removed.
  std::uint64_t cache_bytes = std::uint64_t{1} << 30U;
  /// Saves the text of each module here.
  std::string dump_folder = {};
  /// Makes the compiler emit line information, for a profiler.
  bool line_info = false;
  /// Receives this device's warnings instead of the process's handler, and may be called from any
  /// thread. Warnings include spills, other performance problems, and trouble with either folder.
  WarningHandler warn = {};
  /// Applies to this device's warnings and launches in place of the process's rules.
  std::optional<FindingRules> rules = {};

  /// Reads WARPSMITH_CACHE_DIR, WARPSMITH_CACHE_BYTES, WARPSMITH_DUMP_DIR and WARPSMITH_LINE_INFO.
  static ModuleOptions from_environment();
};

}  // namespace warpsmith
