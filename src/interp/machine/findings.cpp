#include "interp/machine/findings.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/machine/machine.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::size_t most_listed = 10;

// Instructions that an unrolled loop or a C++ loop has repeated count as one.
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
  if (known == indices_.end() && diagnostics_.size() < most_listed) {
    const auto [folded, is_first] = indices_.try_emplace(
        {kind, first_copy_of(program_, step), first_copy_of(program_, other_step)},
        diagnostics_.size());
    known = indices_.try_emplace({kind, step, other_step}, folded->second).first;
    if (is_first) {
      return true;
    }
  }
  ++(known == indices_.end() ? unlisted_ : repeats_.at(known->second));
  return false;
}

void FindingLog::add(Whereabouts at, Finding finding) {
  Diagnostic diagnostic =
      program_.frontend->diagnose(at.step, finding.kind, std::move(finding.message));
  if (const std::string source = source_of(program_, at.step); !source.empty()) {
    diagnostic.notes.push_back("written at " + source);
  }
  diagnostic.notes.push_back("in " + thread_in_words(at));
  std::ranges::move(finding.notes, std::back_inserter(diagnostic.notes));
  diagnostic.notes.push_back("likely cure: " + finding.cure);
  diagnostics_.push_back(std::move(diagnostic));
  repeats_.push_back(0);
}

void FindingLog::throw_all() const {
  std::vector<Diagnostic> all = diagnostics_;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (repeats_[i] > 0) {
      all[i].notes.push_back("found " + count_of(repeats_[i], "more time"));
    }
  }
  if (unlisted_ > 0) {
    all.back().notes.push_back(
        fmt::format("{} at other lines are not listed", count_of(unlisted_, "more finding")));
  }
  throw KernelFault(std::move(all));
}

void FindingLog::throw_if_any() const {
  if (!diagnostics_.empty()) {
    throw_all();
  }
}

void FindingLog::stop(Whereabouts at, Finding finding) {
  add(at, std::move(finding));
  throw_all();
}

void stop(const Cluster& cluster, Site site, Finding finding) {
  cluster.grid.findings.stop(whereabouts(cluster, site), std::move(finding));
}

}  // namespace warpsmith::interp
