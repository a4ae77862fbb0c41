// Turns findings into diagnostics that name the assembly line, the C++ line and the thread.
#pragma once

#include <compare>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "interp/machine/program.hpp"
#include "interp/memory/access.hpp"
#include "warpsmith/support/finding_rules.hpp"
#include "warpsmith/support/geometry.hpp"

namespace warpsmith::interp {

class Cluster;

/// A finding after which the launch cannot continue.
struct Finding {
  FindingKind kind;
  std::string message;
  std::string cure;
  std::vector<std::string> notes = {};
};

/// A finding after which it can. Those of one kind between the same two instructions are merged.
struct Occurrence {
  FindingKind kind;
  Site site;
  std::uint32_t other_step = site.step;
  Severity severity = Severity::error;
  /// A load of this cluster. If its value is never used, the finding is only a warning.
  std::optional<Site> load = {};
};

/// The text of an occurrence.
struct Explanation {
  std::string message;
  std::string cure;
  std::vector<std::string> notes = {};
};

/// Makes an entry of the log an error, unless a warp never uses the value of a load.
struct Doubt {
  friend auto operator<=>(const Doubt&, const Doubt&) = default;

  std::uint32_t step;
  std::uint32_t block;
  std::uint32_t warp;
  std::size_t entry;
};

/// Unwinds a launch whose log has a finding after which it cannot continue.
struct LaunchStopped : std::exception {};

/// One thread of the grid, at one instruction.
struct Whereabouts {
  std::uint32_t step;
  std::uint64_t block;
  std::uint32_t thread;
};

Whereabouts whereabouts(const Cluster& cluster, Site site);

class FindingLog {
 public:
  FindingLog(const Program& program, const LaunchConfig& config, const FindingRules& rules)
      : program_(program), config_(config), rules_(rules) {}

  void report(Cluster& cluster, const Occurrence& found,
              const std::function<Explanation()>& explain);
  /// Adds an error about the launch as a whole.
  void report(Finding finding);
  [[noreturn]] void stop(Whereabouts at, Finding finding);
  void dismiss(const Doubt& doubt) { --entries_.at(doubt.entry).doubts; }

  /// The findings that the rules keep, in the order in which they were found.
  std::vector<Diagnostic> kept() const;

  /// These return text such as "thread (1, 0, 0) of block (0, 0, 0)" and "line 12 (gemm.cpp:40)".
  std::string thread_in_words(Whereabouts at) const;
  std::string line_in_words(std::uint32_t step) const;

 private:
  struct Entry {
    Diagnostic diagnostic;
    std::uint64_t repeats = 0;
    bool is_certain = true;
    std::size_t doubts = 0;
  };

  Diagnostic diagnose(Whereabouts at, FindingKind kind, Explanation text) const;
  std::uint32_t first_copy_of(std::uint32_t step);

  const Program& program_;
  const LaunchConfig& config_;
  const FindingRules& rules_;
  std::map<std::tuple<FindingKind, Severity, std::uint32_t, std::uint32_t>, std::size_t> indices_;
  std::map<std::uint32_t, std::uint32_t> first_copies_;
  std::map<std::pair<std::string, std::string>, std::uint32_t> steps_by_text_;
  std::vector<Entry> entries_;
  std::optional<Diagnostic> last_;  // The one that stopped the launch.
};

/// Counts a finding. `explain` is called only for the first of those that are merged.
void report(Cluster& cluster, const Occurrence& found, const std::function<Explanation()>& explain);
[[noreturn]] void stop(const Cluster& cluster, Site site, Finding finding);
/// Call this when a cluster has ended without using the value of a load.
void dismiss_doubts(Cluster& cluster, Site load);

/// "the mbarrier empty[2]", or its offset if it has no name.
std::string mbarrier_in_words(const Program& program, std::uint32_t address);

/// Describes where each group of threads waits, and for what. The likeliest cause comes first.
std::vector<std::string> waiters_in_words(const Cluster& cluster);
[[noreturn]] void report_deadlock(const Cluster& cluster);

inline std::string spelling_of(const Program& program, std::uint32_t step) {
  return program.frontend->spelling(step);
}
int line_of(const Program& program, std::uint32_t step);
inline std::string source_of(const Program& program, std::uint32_t step) {
  return program.frontend->source(step);
}

}  // namespace warpsmith::interp
