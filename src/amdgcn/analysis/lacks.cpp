#include "amdgcn/analysis/lacks.hpp"

#include <set>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {

std::string to_string(const Lack& lack) {
  return fmt::format("{}; put {} before it", lack.problem, join(lack.cure, " and "));
}

void report_lacks(const Program& program, const Report& report) {
  const auto finding_of = [&](const Lack& lack) {
    return program.steps[lack.step].place.diagnose(lack.kind, to_string(lack));
  };
  const Blocks blocks = blocks_of(program);
  Blocks possible;
  for (const auto find : {find_missing_waits, find_missing_states}) {
    if (find(program, blocks, Rules::cautious).empty()) {
      continue;
    }
    if (possible.empty()) {
      possible = without_impossible_paths(program, blocks);
    }
    std::set<std::size_t> certain;
    for (const Lack& lack : find(program, possible, Rules::certain)) {
      certain.insert(lack.step);
      report(finding_of(lack));
    }
    for (const Lack& lack : find(program, possible, Rules::cautious)) {
      if (!certain.contains(lack.step)) {
        Diagnostic warning = as_warning(finding_of(lack));
        warning.notes.emplace_back("LLVM would wait here, but the hardware may not need it");
        report(std::move(warning));
      }
    }
  }
}

}  // namespace warpsmith::amdgcn
