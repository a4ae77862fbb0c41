#include "sanitize/command/run_report.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sanitize/report/fields.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

std::string without_addresses(std::string_view message) {
  std::string rest;
  while (!message.empty()) {
    const std::string_view after = cut(message, "0x");
    rest += message;
    message = after.substr(std::min(after.find_first_not_of("0123456789abcdef"), after.size()));
  }
  return rest;
}

std::string places_of(const std::vector<SourceFrame>& frames) {
  FieldWriter places;
  for (const SourceFrame& frame : frames) {
    places.text(frame.file).number(frame.line).number(frame.column);
  }
  return places.bytes();
}

// Findings are the same if they are at the same code. Their threads and offsets may differ, as may
// the instance of a template, and which access of a conflict came first.
std::string identity_of(const Diagnostic& finding) {
  FieldWriter identity;
  identity.text(to_string(finding.kind)).flag(finding.severity == Severity::error);
  if (!finding.frames.empty()) {
    std::vector<std::string> accesses = {places_of(finding.frames),
                                         places_of(finding.other_frames)};
    std::ranges::sort(accesses);
    identity.list(accesses);
  } else if (finding.line > 0) {
    identity.text(finding.kernel).text(finding.file).number(finding.line);
  } else {
    identity.text(finding.kernel).text(without_addresses(finding.message));
  }
  return identity.bytes();
}

// CUTLASS's names run to thousands of characters.
std::string short_name(const std::string& kernel) {
  constexpr std::size_t longest = 80;
  const std::string name = demangled(kernel);
  return name.size() > longest ? name.substr(0, longest) + "..." : name;
}

std::string repeats_in_words(const Diagnostic& finding, std::size_t times) {
  return fmt::format("found in {} {}", times, finding.kernel.empty() ? "calls" : "launches");
}

// The source may be on the machine that built the program, and not on this one.
Diagnostic with_source_line(Diagnostic finding) try {
  if (!finding.frames.empty() && finding.column > 0 && !is_stream(finding.file)) {
    const std::string text = read_file(finding.file);
    const std::vector<std::string_view> lines = split(text, '\n');
    if (finding.line > 0 && finding.line <= std::ssize(lines)) {
      std::string_view line = lines[finding.line - 1];
      cut(line, "\r");
      finding.source_line = line;
    }
  }
  return finding;
} catch (const Error&) {
  return finding;
}

Diagnostic for_display(Diagnostic finding) {
  if (!finding.kernel.empty()) {
    finding.notes.insert(finding.notes.begin(), "in the kernel " + short_name(finding.kernel));
  }
  return with_source_line(std::move(finding));
}

}  // namespace

RunReport::RunReport(const Settings& settings, std::function<void(const std::string&)> print)
    : rules_(settings.rules()),
      kernel_pattern_(settings.kernel_pattern),
      print_(std::move(print)) {}

void RunReport::add(const LogEvent& event) {
  std::visit([this](const auto& alternative) { receive(alternative); }, event);
}

void RunReport::receive(const LaunchEvent& launch) {
  ++launches_;
  unchecked_launches_ += launch.is_checked ? 0 : 1;
  kernels_.insert(launch.kernel);
  in_last_launch_.erase(launch.thread);
}

void RunReport::receive(const NoteEvent& note) {
  print_("warpsmith: note: " + note.text);
}

void RunReport::receive(const FindingEvent& event) {
  const std::optional<Diagnostic> finding =
      event.is_fatal ? event.finding : rules_.apply(event.finding);
  if (!finding) {
    allowed_.insert(identity_of(event.finding));
    return;
  }
  const auto [known, is_new] = indices_.try_emplace(identity_of(*finding), folded_.size());
  if (is_new) {
    folded_.push_back({for_display(*finding)});
    print_((finding->file.empty() ? "warpsmith: " : "") + to_string(folded_.back().first));
    advise_on_line_info(*finding);
  }
  if (finding->kernel.empty() || in_last_launch_[event.thread].insert(known->second).second) {
    ++folded_[known->second].times;
  }
}

void RunReport::advise_on_line_info(const Diagnostic& finding) {
  const bool is_at_ptx_line = !finding.kernel.empty() && finding.line > 0 && finding.frames.empty();
  if (is_at_ptx_line && !std::exchange(has_advised_, true)) {
    receive(NoteEvent{"that is a line of PTX; compile with -lineinfo to get source lines"});
  }
}

Diagnostic RunReport::nothing_checked() const {
  Diagnostic warning = {.kind = FindingKind::unchecked,
                        .message = "no kernel ran, so nothing was checked",
                        .severity = Severity::warning};
  if (launches_ == 0) {
    return warning;
  }
  warning.message =
      fmt::format("--kernel '{}' matched no kernel, so nothing was checked", kernel_pattern_);
  constexpr std::size_t most_listed = 10;
  for (const std::string& kernel : kernels_) {
    if (warning.notes.size() < most_listed) {
      warning.notes.push_back("the program launched " + short_name(kernel));
    }
  }
  return warning;
}

std::string RunReport::summary() const {
  const std::string unchecked =
      unchecked_launches_ > 0 ? fmt::format(" ({} not checked)", unchecked_launches_) : "";
  return fmt::format("warpsmith: {} {}{} of {}: {}, {}, {} allowed", launches_,
                     launches_ == 1 ? "launch" : "launches", unchecked,
                     count_of(kernels_.size(), "kernel"), count_of(count(Severity::error), "error"),
                     count_of(count(Severity::warning), "warning"), allowed_.size());
}

void RunReport::finish() {
  if (launches_ == unchecked_launches_ && count(Severity::error) == 0) {
    receive(FindingEvent{0, nothing_checked()});
  }
  for (const auto& [finding, times] : folded_) {
    if (times > 1) {
      const std::string place =
          finding.line > 0 ? fmt::format(" at {}:{}", finding.file, finding.line) : "";
      receive(NoteEvent{fmt::format("[{}]{} was {}", to_string(finding.kind), place,
                                    repeats_in_words(finding, times))});
    }
  }
  print_(summary());
}

std::vector<Diagnostic> RunReport::findings() const {
  std::vector<Diagnostic> all;
  for (const auto& [finding, times] : folded_) {
    all.push_back(finding);
    if (times > 1) {
      all.back().notes.push_back(repeats_in_words(finding, times));
    }
  }
  return all;
}

std::size_t RunReport::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(
      folded_, severity, [](const Folded& folded) { return folded.first.severity; }));
}

}  // namespace warpsmith::sanitize
