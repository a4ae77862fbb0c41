// What several subcommands need.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"

namespace warpsmith::cli {

[[noreturn]] void fail_usage(std::string message);

/// Writes a line to standard error. A failure is ignored, because it cannot be reported.
void print_error(const std::string& line);
void note(const std::string& message);

/// The finding that an exception stands for.
Diagnostic diagnostic_of(const std::exception& error);

/// Prints the error to standard error, and gives the exit status that it calls for.
int report(const std::exception& error);

/// Fails if an output is one of the inputs, or another output. An empty path was not given.
void require_separate_files(const std::vector<std::string>& inputs,
                            const std::vector<std::string>& outputs);

enum class Progress : std::uint8_t { partial, complete };

/// Whether to write this output now. A file is rewritten after each problem, so that a later fault
/// or hang loses nothing. A stream cannot be rewritten, and gets only the complete result.
bool is_due(const std::string& output, Progress progress);

/// Returns the GPU that `--device` names, or by default the first NVIDIA or AMD GPU. If the default
/// search finds none, `why_none` receives the reasons.
std::optional<Device> find_gpu(const std::string& name, std::string& why_none);

void require_target(const std::string& target);

/// Counts the items of a command that goes on after a failure.
class Tally {
 public:
  void pass() { ++passed_; }
  void fail(const std::exception& error);
  bool is_empty() const { return passed_ + failed_ == 0; }

  /// Prints "N passed, N failed", and gives the exit status.
  int finish() const;

 private:
  int passed_ = 0;
  int failed_ = 0;
  int status_ = exit_good;
};

}  // namespace warpsmith::cli
