#include "interp/machine/findings.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/machine/machine.hpp"
#include "support/syntax/cpp_writer.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

// One note for each frame, unless there is no chain to show.
void add_chain(const std::vector<SourceFrame>& frames, std::vector<std::string>& notes) {
  if (frames.size() < 2) {
    return;
  }
  std::string_view lead = "  which is at";
  for (const SourceFrame& frame : frames) {
    const std::string name = short_name(frame.function);
    notes.push_back(fmt::format("{} {}:{}{}", std::exchange(lead, "  called from"), frame.file,
                                frame.line, name.empty() ? "" : ", in " + name));
  }
}

}  // namespace

std::vector<SourceFrame> frames_of(const Program& program, CodePoint point) {
  std::vector<SourceFrame> frames = program.frontend->frames(point.step);
  for (const std::uint32_t call : program.call_tree.steps_of(point.calls)) {
    std::ranges::move(program.frontend->frames(call), std::back_inserter(frames));
  }
  return frames;
}

std::string users_line(const std::vector<SourceFrame>& frames) {
  const SourceFrame* frame = users_frame(frames);
  return frame == nullptr ? "" : fmt::format("{}:{}", frame->file, frame->line);
}

std::string source_of(const Program& program, CodePoint point) {
  return users_line(frames_of(program, point));
}

int line_of(const Program& program, std::uint32_t step) {
  return program.frontend->diagnose(step, {}, "").line;
}

std::string mbarrier_in_words(const Program& program, std::uint32_t address) {
  const std::uint32_t offset = shared_address(0, address) - shared_base;
  return "the mbarrier " +
         program.shared_names.describe(offset).value_or(fmt::format("at shared offset {}", offset));
}

Whereabouts whereabouts(const Cluster& cluster, Site site) {
  return {site.point(), cluster.blocks[site.block].index,
          site.warp * cluster.program.warp_threads + site.first_thread()};
}

std::string FindingLog::thread_in_words(Whereabouts at) const {
  return fmt::format("thread {} of block {}", to_string(unflatten(at.thread, launch_.config.block)),
                     to_string(unflatten(at.block, launch_.config.grid)));
}

std::string FindingLog::line_in_words(CodePoint point) const {
  const std::string source = launch_.names_source_lines ? "" : source_of(program_, point);
  return line_in_brief(point) + (source.empty() ? "" : " (" + source + ")");
}

std::string FindingLog::line_in_brief(CodePoint point) const {
  const std::string source = launch_.names_source_lines ? source_of(program_, point) : "";
  return source.empty() ? fmt::format("line {}", line_of(program_, point.step)) : source;
}

void FindingLog::name_other_access(Whereabouts at, Explanation& text) const {
  text.notes.push_back(fmt::format("the other access is '{}' at {}, in {}",
                                   spelling_of(program_, at.point.step), line_in_words(at.point),
                                   thread_in_words(at)));
  text.other_frames = frames_of(program_, at.point);
  add_chain(text.other_frames, text.notes);
}

// The copies of an instruction that an unrolled loop or a C++ loop emits have the same spelling and
// source line, and are reported as one.
CodePoint FindingLog::first_copy_of(CodePoint point) {
  const auto [known, is_new] = first_copies_.try_emplace(point, point);
  if (is_new) {
    const std::pair text = {spelling_of(program_, point.step), source_of(program_, point)};
    known->second = points_by_text_.try_emplace(text, point).first->second;
  }
  return known->second;
}

Diagnostic FindingLog::diagnose(Whereabouts at, FindingKind kind, Explanation text) const {
  Diagnostic diagnostic = program_.frontend->diagnose(at.point.step, kind, std::move(text.message));
  diagnostic.kernel = program_.name;
  diagnostic.frames = frames_of(program_, at.point);
  diagnostic.other_frames = std::move(text.other_frames);
  diagnostic.origin = users_line(diagnostic.frames);
  std::vector<std::string>& notes = diagnostic.notes;
  const SourceFrame* own = users_frame(diagnostic.frames);
  if (own != nullptr && launch_.names_source_lines) {
    notes.push_back(fmt::format("the instruction is '{}'", spelling_of(program_, at.point.step)));
    diagnostic.file = own->file;
    diagnostic.line = own->line;
    diagnostic.column = own->column;
    diagnostic.source_line.clear();
  } else if (own != nullptr) {
    notes.push_back("written at " + diagnostic.origin);
  }
  add_chain(diagnostic.frames, notes);
  notes.push_back("in " + thread_in_words(at));
  std::ranges::move(text.notes, std::back_inserter(notes));
  notes.push_back("likely cure: " + text.cure);
  return diagnostic;
}

void FindingLog::report(Cluster& cluster, const Occurrence& found,
                        const std::function<Explanation()>& explain) {
  const auto [known, is_new] = indices_.try_emplace(
      {found.kind, found.severity, first_copy_of(found.site.point()), first_copy_of(found.other)},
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
  is_assertion_ = finding.is_assertion;
  if (launch_.rules.allows(*last_)) {
    last_->notes.emplace_back("this cannot be allowed, because the launch cannot continue");
  }
  throw LaunchStopped();
}

Outcome FindingLog::outcome() const {
  Outcome outcome = {.is_stopped = last_.has_value(), .is_assertion = is_assertion_};
  for (const Entry& entry : entries_) {
    Diagnostic finding = entry.diagnostic;
    if (!entry.is_certain && entry.doubts == 0) {
      finding.severity = Severity::warning;
      finding.notes.emplace_back("the value that is read is never used");
    }
    if (entry.repeats > 0) {
      finding.notes.push_back("found " + count_of(entry.repeats, "more time"));
    }
    if (std::optional<Diagnostic> ruled = launch_.rules.apply(finding)) {
      outcome.findings.push_back(*std::move(ruled));
    } else {
      outcome.allowed.push_back(std::move(finding));
    }
  }
  if (last_) {
    outcome.findings.push_back(*last_);
  }
  return outcome;
}

void report(Cluster& cluster, const Occurrence& found,
            const std::function<Explanation()>& explain) {
  if (cluster.is_checked) {
    cluster.require_turn();
    cluster.grid.findings.report(cluster, found, explain);
  }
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
