#include "interp/machine/findings.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/machine/machine.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::size_t most_listed = 10;

// Finds the first instruction with the same spelling and source line. The copies that an unrolled
// loop or a C++ loop emits are then reported as one finding.
std::uint32_t first_copy_of(const Program& program, std::uint32_t step) {
  const std::string spelling = spelling_of(program, step);
  const std::string source = source_of(program, step);
  for (std::uint32_t other = 0; other < step; ++other) {
    if (spelling_of(program, other) == spelling && source_of(program, other) == source) {
      return other;
    }
  }
  return step;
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

bool FindingLog::is_new(FindingKind kind, std::uint32_t step, std::uint32_t other_step) {
  auto known = indices_.find({kind, step, other_step});
  if (known == indices_.end() && listed_ < most_listed) {
    const auto [folded, is_first] = indices_.try_emplace(
        {kind, first_copy_of(program_, step), first_copy_of(program_, other_step)},
        entries_.size());
    known = indices_.try_emplace({kind, step, other_step}, folded->second).first;
    if (is_first) {
      return true;
    }
  }
  ++(known == indices_.end() ? unlisted_ : entries_.at(known->second).repeats);
  return false;
}

Diagnostic FindingLog::diagnose(Whereabouts at, Finding finding) const {
  Diagnostic diagnostic =
      program_.frontend->diagnose(at.step, finding.kind, std::move(finding.message));
  diagnostic.kernel = program_.kernel.name;
  diagnostic.origin = source_of(program_, at.step);
  if (!diagnostic.origin.empty()) {
    diagnostic.notes.push_back("written at " + diagnostic.origin);
  }
  diagnostic.notes.push_back("in " + thread_in_words(at));
  std::ranges::move(finding.notes, std::back_inserter(diagnostic.notes));
  diagnostic.notes.push_back("likely cure: " + finding.cure);
  return diagnostic;
}

void FindingLog::add(Whereabouts at, Finding finding) {
  Diagnostic diagnostic = diagnose(at, std::move(finding));
  const bool is_allowed = rules_.allows(diagnostic);
  entries_.push_back({std::move(diagnostic), is_allowed});
  listed_ += is_allowed ? 0 : 1;
}

void FindingLog::throw_all() const {
  std::vector<Diagnostic> all;
  for (const Entry& entry : entries_) {
    if (entry.is_allowed) {
      continue;
    }
    all.push_back(entry.diagnostic);
    if (entry.repeats > 0) {
      all.back().notes.push_back("found " + count_of(entry.repeats, "more time"));
    }
  }
  if (unlisted_ > 0) {
    all.back().notes.push_back(
        fmt::format("{} at other lines are not listed", count_of(unlisted_, "more finding")));
  }
  throw KernelFault(std::move(all));
}

void FindingLog::throw_if_any() const {
  if (listed_ > 0) {
    throw_all();
  }
}

void FindingLog::stop(Whereabouts at, Finding finding) {
  Diagnostic diagnostic = diagnose(at, std::move(finding));
  if (rules_.allows(diagnostic)) {
    diagnostic.notes.emplace_back("this cannot be allowed, because the launch cannot continue");
  }
  entries_.push_back({std::move(diagnostic), false});
  throw_all();
}

void stop(const Cluster& cluster, Site site, Finding finding) {
  cluster.grid.findings.stop(whereabouts(cluster, site), std::move(finding));
}

}  // namespace warpsmith::interp
