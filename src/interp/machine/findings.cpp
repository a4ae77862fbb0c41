#include "interp/machine/findings.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/machine/machine.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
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

int line_of(const Program& program, std::uint32_t step) {
  return program.frontend->diagnose(step, {}, "").line;
}

std::string mbarrier_in_words(const Program& program, std::uint32_t address) {
  const std::uint32_t offset = shared_address(0, address) - shared_base;
  return "the mbarrier " +
         program.shared_names.describe(offset).value_or(fmt::format("at shared offset {}", offset));
}

Whereabouts whereabouts(const Cluster& cluster, Site site) {
  return {site.step, cluster.blocks[site.block].index,
          site.warp * cluster.program.warp_threads + site.first_thread()};
}

std::string FindingLog::thread_in_words(Whereabouts at) const {
  return fmt::format("thread {} of block {}", to_string(unflatten(at.thread, config_.block)),
                     to_string(unflatten(at.block, config_.grid)));
}

std::string FindingLog::line_in_words(std::uint32_t step) const {
  const std::string source = source_of(program_, step);
  return fmt::format("line {}{}", line_of(program_, step),
                     source.empty() ? "" : " (" + source + ")");
}

// The copies of an instruction that an unrolled loop or a C++ loop emits have the same spelling and
// source line, and are reported as one.
std::uint32_t FindingLog::first_copy_of(std::uint32_t step) {
  const auto [known, is_new] = first_copies_.try_emplace(step, step);
  if (is_new) {
    known->second =
        steps_by_text_.try_emplace({spelling_of(program_, step), source_of(program_, step)}, step)
            .first->second;
  }
  return known->second;
}

Diagnostic FindingLog::diagnose(Whereabouts at, FindingKind kind, Explanation text) const {
  Diagnostic diagnostic = program_.frontend->diagnose(at.step, kind, std::move(text.message));
  diagnostic.kernel = program_.name;
  diagnostic.origin = source_of(program_, at.step);
  if (!diagnostic.origin.empty()) {
    diagnostic.notes.push_back("written at " + diagnostic.origin);
  }
  diagnostic.notes.push_back("in " + thread_in_words(at));
  std::ranges::move(text.notes, std::back_inserter(diagnostic.notes));
  diagnostic.notes.push_back("likely cure: " + text.cure);
  return diagnostic;
}

void FindingLog::report(Cluster& cluster, const Occurrence& found,
                        const std::function<Explanation()>& explain) {
  const auto [known, is_new] = indices_.try_emplace(
      {found.kind, found.severity, first_copy_of(found.site.step), first_copy_of(found.other_step)},
      entries_.size());
  if (is_new) {
    entries_.push_back(
        {.diagnostic = diagnose(whereabouts(cluster, found.site), found.kind, explain()),
         .is_certain = false});
    entries_.back().diagnostic.severity = found.severity;
  }
  Entry& entry = entries_.at(known->second);
  entry.repeats += is_new ? 0 : 1;
  entry.is_certain |= !found.load;
  if (found.load) {
    const Doubt doubt = {found.load->step, found.load->block, found.load->warp, known->second};
    entry.doubts += cluster.doubts.insert(doubt).second ? 1 : 0;
  }
}

void FindingLog::report(Finding finding) {
  entries_.push_back({{.kind = finding.kind,
                       .message = std::move(finding.message),
                       .file = program_.frontend->diagnose(0, {}, "").file,
                       .notes = {"likely cure: " + finding.cure},
                       .kernel = program_.name}});
}

void FindingLog::stop(Whereabouts at, Finding finding) {
  last_ = diagnose(at, finding.kind,
                   {std::move(finding.message), std::move(finding.cure), std::move(finding.notes)});
  if (rules_.allows(*last_)) {
    last_->notes.emplace_back("this cannot be allowed, because the launch cannot continue");
  }
  throw LaunchStopped();
}

std::vector<Diagnostic> FindingLog::kept() const {
  std::vector<Diagnostic> all;
  for (const Entry& entry : entries_) {
    Diagnostic finding = entry.diagnostic;
    if (!entry.is_certain && entry.doubts == 0) {
      finding.severity = Severity::warning;
      finding.notes.emplace_back("the value that is read is never used");
    }
    if (entry.repeats > 0) {
      finding.notes.push_back("found " + count_of(entry.repeats, "more time"));
    }
    if (std::optional<Diagnostic> ruled = rules_.apply(std::move(finding))) {
      all.push_back(*std::move(ruled));
    }
  }
  shorten(all, Severity::error);
  shorten(all, Severity::warning);
  if (last_) {
    all.push_back(*last_);
  }
  return all;
}

void report(Cluster& cluster, const Occurrence& found,
            const std::function<Explanation()>& explain) {
  cluster.require_turn();
  cluster.grid.findings.report(cluster, found, explain);
}

void stop(const Cluster& cluster, Site site, Finding finding) {
  cluster.require_turn();
  cluster.grid.findings.stop(whereabouts(cluster, site), std::move(finding));
}

void dismiss_doubts(Cluster& cluster, Site load) {
  const auto end = cluster.doubts.lower_bound({load.step, load.block, load.warp + 1, 0});
  for (auto doubt = cluster.doubts.lower_bound({load.step, load.block, load.warp, 0}); doubt != end;
       ++doubt) {
    cluster.grid.findings.dismiss(*doubt);
  }
}

}  // namespace warpsmith::interp
