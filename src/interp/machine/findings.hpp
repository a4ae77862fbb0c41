// Turns findings into diagnostics that name the assembly line, the C++ line and the thread.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "interp/machine/program.hpp"
#include "interp/memory/access.hpp"
#include "warpsmith/support/finding_rules.hpp"
#include "warpsmith/support/geometry.hpp"

namespace warpsmith::interp {

class Cluster;

struct Finding {
  FindingKind kind;
  std::string message;
  std::string cure;
  std::vector<std::string> notes = {};
};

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

  /// Counts a finding, and returns whether it is the first of its kind between these instructions.
  /// The caller must call `add` if, and only if, this returns true.
  bool is_new(FindingKind kind, std::uint32_t step, std::uint32_t other_step);
  void add(Whereabouts at, Finding finding);

  /// Throws a `KernelFault` with the findings that the rules do not allow, if there are any.
  void throw_if_any() const;
  [[noreturn]] void stop(Whereabouts at, Finding finding);

  /// These return text such as "thread (1, 0, 0) of block (0, 0, 0)" and "line 12 (gemm.cpp:40)".
  std::string thread_in_words(Whereabouts at) const;
  std::string line_in_words(std::uint32_t step) const;

 private:
  struct Entry {
    Diagnostic diagnostic;
    bool is_allowed;
    std::uint64_t repeats = 0;
  };

  Diagnostic diagnose(Whereabouts at, Finding finding) const;
  [[noreturn]] void throw_all() const;

  const Program& program_;
  const LaunchConfig& config_;
  const FindingRules& rules_;
  std::map<std::tuple<FindingKind, std::uint32_t, std::uint32_t>, std::size_t> indices_;
  std::vector<Entry> entries_;
  std::size_t listed_ = 0;
  std::uint64_t unlisted_ = 0;
};

/// Reports a finding after which the launch cannot continue.
[[noreturn]] void stop(const Cluster& cluster, Site site, Finding finding);

/// "the mbarrier empty[2]", or its offset if it has no name.
std::string mbarrier_in_words(const Program& program, std::uint32_t address);

/// Describes where each group of threads waits, and for what. The likeliest cause comes first.
std::vector<std::string> waiters_in_words(const Cluster& cluster);
[[noreturn]] void report_deadlock(const Cluster& cluster);

/// An earlier access that is not ordered before the current one.
struct Conflict {
  Whereabouts at;
  Agent agent;
  bool is_write;
  bool lacks_only_proxy_fence = false;
};

void report_conflict(const Cluster& cluster, const Access& access, const Conflict& earlier);

inline std::string spelling_of(const Program& program, std::uint32_t step) {
  return program.frontend->spelling(step);
}
int line_of(const Program& program, std::uint32_t step);
inline std::string source_of(const Program& program, std::uint32_t step) {
  return program.frontend->source(step);
}

}  // namespace warpsmith::interp
