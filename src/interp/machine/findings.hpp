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

#include "interp/interpreter.hpp"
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
  bool is_assertion = false;
};

/// A finding after which it can. Those of one kind between the same two instructions are merged.
struct Occurrence {
  FindingKind kind;
  Site site;
  CodePoint other = site.point();
  Severity severity = Severity::error;
  /// A load of this cluster. If its value is never used, the finding is only a warning.
  std::optional<Site> load = {};
};

/// The text of an occurrence.
struct Explanation {
  std::string message;
  std::string cure;
  std::vector<std::string> notes = {};
  std::vector<SourceFrame> other_frames = {};  ///< Of an access that the notes describe.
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
  CodePoint point;
  std::uint64_t block;
  std::uint32_t thread;
};

Whereabouts whereabouts(const Cluster& cluster, Site site);

class FindingLog {
 public:
  FindingLog(const Program& program, const Launch& launch) : program_(program), launch_(launch) {}

  void report(Cluster& cluster, const Occurrence& found,
              const std::function<Explanation()>& explain);
  /// Adds an error about the launch as a whole.
  void report(Finding finding);
  [[noreturn]] void stop(Whereabouts at, Finding finding);
  void dismiss(const Doubt& doubt) { --entries_.at(doubt.entry).doubts; }

  /// Has the findings in the order in which they were found, and nothing of memory.
  Outcome outcome() const;

  /// Such as "thread (1, 0, 0) of block (0, 0, 0)".
  std::string thread_in_words(Whereabouts at) const;
  /// "line 12 (gemm.cpp:40)", or only "gemm.cpp:40" if the launch names source lines.
  std::string line_in_words(CodePoint point) const;
  /// The same with only one line: "line 12" or "gemm.cpp:40".
  std::string line_in_brief(CodePoint point) const;
  /// Adds the notes on the other access of a conflict.
  void name_other_access(Whereabouts at, Explanation& text) const;

 private:
  struct Entry {
    Diagnostic diagnostic;
    std::uint64_t repeats = 0;
    bool is_certain = true;
    std::size_t doubts = 0;
  };

  Diagnostic diagnose(Whereabouts at, FindingKind kind, Explanation text) const;
  CodePoint first_copy_of(CodePoint point);

  const Program& program_;
  const Launch& launch_;
  std::map<std::tuple<FindingKind, Severity, CodePoint, CodePoint>, std::size_t> indices_;
  std::map<CodePoint, CodePoint> first_copies_;
  std::map<std::pair<std::string, std::string>, CodePoint> points_by_text_;
  std::vector<Entry> entries_;
  std::optional<Diagnostic> last_;  // The one that stopped the launch.
  bool is_assertion_ = false;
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
/// The user's own line, such as "kernels/gemm.cpp:42". Empty if there is no line information.
std::string source_of(const Program& program, CodePoint point);

}  // namespace warpsmith::interp
