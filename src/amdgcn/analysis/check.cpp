#include "warpsmith/amdgcn/check.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/program.hpp"
#include "amdgcn/checker/number_kinds.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

// Only a warning, because the bits may be meant. The reverse is usual: LLVM prints the integer
// 0x40000000 as 2.0.
void warn_of_integers_for_floats(const Program& program, const Report& report) {
  for (const Step& step : program.steps) {
    for (const NumberUse& use : misread_constants(step.instruction, step.match, program.gpu)) {
      const Operand& constant = step.instruction.operands[use.operand];
      if (constant.kind == Operand::Kind::integer) {
        Diagnostic warning = step.place.diagnose(
            FindingKind::operand,
            fmt::format("{0}, so {1} gives its bits; write {1}.0 for the number",
                        use.describe(step.match), constant.integer));
        warning.severity = Severity::warning;
        report(std::move(warning));
      }
    }
  }
}

}  // namespace

std::vector<Diagnostic> check(std::string text, std::string name, const CheckOptions& options) {
  std::vector<Diagnostic> found;
  // A line of a macro or a loop is reported once, however often it is expanded.
  std::set<std::tuple<std::string, int, std::string>> seen;
  const Report report = [&](Diagnostic diagnostic) {
    if (seen.emplace(diagnostic.file, diagnostic.line, diagnostic.message).second) {
      found.push_back(std::move(diagnostic));
    }
  };
  if (text.starts_with(byte_order_mark)) {
    report({FindingKind::encoding,
            "the assembler refuses a byte order mark; save the file without one", name, 1, 1});
  }
  try {
    std::optional<Program> program =
        read_program(parse(std::move(text), std::move(name)), options.target, report);
    if (program) {
      link_branches(*program, report);
      for (const auto find : {find_missing_waits, find_missing_states}) {
        for (const Lack& lack : find(*program)) {
          report(program->steps[lack.step].place.diagnose(lack.kind, to_string(lack)));
        }
      }
      warn_of_integers_for_floats(*program, report);
      check_descriptors(*program, report);
      check_metadata(*program, report);
    }
  } catch (const Error& error) {
    report(error.diagnostic());
  }
  std::ranges::stable_sort(found, {},
                           [](const Diagnostic& one) { return std::tie(one.file, one.line); });
  return found;
}

}  // namespace warpsmith::amdgcn
