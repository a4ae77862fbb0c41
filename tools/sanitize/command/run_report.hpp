// What the command makes of a run's events: findings with their repeats folded, and a summary.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sanitize/report/event.hpp"
#include "sanitize/report/settings.hpp"

namespace warpsmith::sanitize {

class RunReport {
 public:
  /// `print` gets each message, with no final newline.
  RunReport(const Settings& settings, std::function<void(const std::string&)> print);

  /// Prints a finding unless it is allowed or repeats an earlier one.
  void add(const LogEvent& event);

  /// Warns if no kernel was checked, and prints the counts of repeats and the summary.
  void finish();

  /// In the order in which they were found. A repeated one has its count in a note.
  std::vector<Diagnostic> findings() const;
  std::size_t count() const { return folded_.size(); }
  std::size_t count(Severity severity) const;

 private:
  struct Folded {
    Diagnostic first;
    std::size_t times = 0;  // The launches that had it, or the calls if it is not a kernel's.
  };

  void receive(const LaunchEvent& launch);
  void receive(const FindingEvent& event);
  void receive(const NoteEvent& note);
  void advise_on_line_info(const Diagnostic& finding);
  Diagnostic nothing_checked() const;
  std::string summary() const;

  FindingRules rules_;
  std::string kernel_pattern_;
  std::function<void(const std::string&)> print_;
  std::size_t launches_ = 0;
  std::size_t unchecked_launches_ = 0;
  std::set<std::string> kernels_;
  std::vector<Folded> folded_;
  std::map<std::string, std::size_t> indices_;                     // Into `folded_`, by identity.
  std::set<std::string> allowed_;                                  // Identities.
  std::map<std::uint64_t, std::set<std::size_t>> in_last_launch_;  // Indices, by host thread.
  bool has_advised_ = false;
};

}  // namespace warpsmith::sanitize
