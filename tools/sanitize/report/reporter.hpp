// How a process of the program tells the command what happened.
#pragma once

#include <string>
#include <utility>

#include "sanitize/report/settings.hpp"

namespace warpsmith::sanitize {

/// Each call appends to the command's log before it returns, so a crash loses nothing. It keeps no
/// state and no open file, and so works from any thread, after a fork and during exit. If there is
/// no log, findings go to standard error. If the log cannot be written, the process ends.
class Reporter {
 public:
  explicit Reporter(const Settings& settings) : log_path_(settings.log_path) {}

  /// Call this before each launch runs, with the kernel's name in PTX, and from the thread that
  /// will report its findings.
  void launch(const std::string& kernel, bool is_checked) const;

  /// Report every finding of every launch or call: the command folds the repeats. It also applies
  /// `--allow` and `--deny`, and counts what they drop.
  void finding(const Diagnostic& finding) const;

  /// The same for an error that `--allow` cannot drop, because the launch or the load could not go
  /// on.
  void fatal_finding(const Diagnostic& finding) const;

  /// For `CpuOptions::progress`.
  void progress(const LaunchProgress& progress) const;

 private:
  std::string log_path_;
};

}  // namespace warpsmith::sanitize
