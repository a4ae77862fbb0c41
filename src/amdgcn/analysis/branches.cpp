#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "amdgcn/analysis/program.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

std::optional<std::size_t> target_of(const Program& program, const Step& step,
                                     const Reports& reports) {
  const Operand& operand = step.instruction.operands.back();
  const auto found = program.labels.find(operand.name);
  if (found != program.labels.end()) {
    return found->second;
  }
  // Limit the suggestions, so that a file full of unknown labels does not take quadratic time.
  constexpr std::size_t most_candidates = 200;
  std::vector<std::string> names;
  for (auto label = program.labels.begin();
       label != program.labels.end() && names.size() < most_candidates; ++label) {
    names.push_back(label->first);
  }
  std::string_view name = operand.name;
  cut(name, ":");
  reports.refused(step.place.diagnose(
      FindingKind::label,
      fmt::format("there is no label '{}' to branch to{}", name, suggestion(name, names)),
      operand.column));
  return std::nullopt;
}

// Code from a disassembler has these throughout, so one warning stands for all.
void warn_of_numeric_branches(const std::vector<const Step*>& branches, const Report& report) {
  const Step& first = *branches.front();
  Diagnostic warning = as_warning(first.place.diagnose(
      FindingKind::label,
      "this branch names no label, so waits and hazards cannot be checked along it",
      first.instruction.operands.back().column));
  if (branches.size() > 1) {
    warning.notes.push_back(fmt::format("the file has {} more like it", branches.size() - 1));
  }
  report(std::move(warning));
}

}  // namespace

bool names_a_label(std::string_view mnemonic) {
  return mnemonic == "s_branch" || mnemonic == "s_call_b64" ||
         (mnemonic.starts_with("s_cbranch_") && !mnemonic.ends_with("_fork") &&
          !mnemonic.ends_with("_join"));
}

bool falls_through(std::string_view mnemonic) {
  return mnemonic != "s_branch" && mnemonic != "s_setpc_b64" && !mnemonic.starts_with("s_endpgm");
}

void link_branches(Program& program, const Reports& reports) {
  std::vector<Step>& steps = program.steps;
  const auto link = [&](std::size_t from, std::size_t to) {
    if (to < steps.size() && !contains(steps[from].successors, to)) {
      steps[from].successors.push_back(to);
      steps[to].predecessors.push_back(from);
    }
  };
  std::vector<bool> starts_kernel(steps.size() + 1);
  for (const Descriptor& descriptor : program.descriptors) {
    if (const auto label = program.labels.find(descriptor.kernel); label != program.labels.end()) {
      starts_kernel[label->second] = true;
    }
  }
  std::vector<const Step*> unfollowed;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (falls_through(steps[i].instruction.mnemonic) && !starts_kernel[i + 1]) {
      link(i, i + 1);
    }
    if (!names_a_label(steps[i].match.name)) {
      continue;
    }
    if (steps[i].instruction.operands.back().kind == Operand::Kind::name) {
      link(i, target_of(program, steps[i], reports).value_or(steps.size()));
    } else {
      unfollowed.push_back(&steps[i]);
    }
  }
  if (!unfollowed.empty()) {
    warn_of_numeric_branches(unfollowed, reports.accepted);
  }
}

std::vector<std::size_t> steps_from(const Program& program, std::vector<std::size_t> starts) {
  std::set<std::size_t> reached;
  while (!starts.empty()) {
    const std::size_t index = starts.back();
    starts.pop_back();
    if (reached.insert(index).second) {
      std::ranges::copy(program.steps[index].successors, std::back_inserter(starts));
    }
  }
  return {reached.begin(), reached.end()};
}

}  // namespace warpsmith::amdgcn
