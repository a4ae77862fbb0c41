#include "runtime/cpu/delivery.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// Keeps the first few findings of one severity, and says how many more there are.
void shorten(std::vector<Diagnostic>& findings, Severity severity) {
  constexpr std::size_t most_listed = 10;
  std::size_t count = 0;
  std::erase_if(findings, [&](const Diagnostic& finding) {
    return finding.severity == severity && ++count > most_listed;
  });
  if (count > most_listed) {
    std::ranges::find(findings.rbegin(), findings.rend(), severity, &Diagnostic::severity)
        ->notes.push_back(fmt::format("{} at other lines are not listed",
                                      count_of(count - most_listed, "more finding")));
  }
}

}  // namespace

void deliver(WorkReport report, const FindingSink& sink) {
  std::vector<Diagnostic>& findings = report.findings;
  std::optional<Diagnostic> last;
  if (report.ending != Ending::completed) {
    last = std::move(findings.back());
    findings.pop_back();
  }
  shorten(findings, Severity::error);
  shorten(findings, Severity::warning);
  for (const Diagnostic& finding : findings) {
    if (finding.severity == Severity::warning) {
      sink.report(finding);
    }
  }
  std::erase_if(findings,
                [](const Diagnostic& finding) { return finding.severity == Severity::warning; });
  if (last) {
    findings.push_back(*std::move(last));
  }
  if (!findings.empty()) {
    throw KernelFault(std::move(findings));
  }
}

}  // namespace warpsmith
