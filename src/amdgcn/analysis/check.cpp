#include "warpsmith/amdgcn/check.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/lacks.hpp"
#include "amdgcn/checker/number_kinds.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

// This is only a warning, because the bit pattern may be intended. A real in an integer operand is
// not reported, because LLVM prints the integer 0x40000000 as 2.0.
void warn_of_integers_for_floats(const Program& program, const Report& report) {
  for (const Step& step : program.steps) {
    for (const NumberUse& use : misread_constants(step.instruction, step.match, program.gpu)) {
      const Operand& constant = step.instruction.operands[use.operand];
      if (constant.kind == Operand::Kind::integer) {
        Diagnostic warning = step.place.diagnose(
            FindingKind::operand,
            fmt::format(
                "{0}, so the integer {1} is used as a bit pattern; write {1}.0 for the number",
                use.describe(step.match), constant.integer));
        warning.severity = Severity::warning;
        report(std::move(warning));
      }
    }
  }
}

// A line that a macro expands in several kernels belongs to none of them.
void name_kernels(const Program& program, std::vector<Diagnostic>& findings) {
  if (findings.empty()) {
    return;
  }
  std::map<std::string, std::string_view> kernel_at_line;
  const auto claim = [&](const Place& place, std::string_view kernel) {
    const auto owner = kernel_at_line.try_emplace(place.describe(), kernel).first;
    owner->second = owner->second == kernel ? kernel : "";
  };
  std::map<std::size_t, std::string_view> kernel_from_step = {{0, ""}};
  for (const Descriptor& descriptor : program.descriptors) {
    claim(descriptor.place, descriptor.kernel);
    for (const auto& [name, field] : descriptor.fields) {
      claim(field.place, descriptor.kernel);
    }
    if (const auto label = program.labels.find(descriptor.kernel); label != program.labels.end()) {
      kernel_from_step[label->second] = descriptor.kernel;
    }
  }
  for (std::size_t step = 0; step < program.steps.size(); ++step) {
    claim(program.steps[step].place, std::prev(kernel_from_step.upper_bound(step))->second);
  }
  for (Diagnostic& finding : findings) {
    finding.kernel = kernel_at_line[fmt::format("{}:{}", finding.file, finding.line)];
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
    const std::optional<Program> program =
        read_program(parse(std::move(text), std::move(name)), options, {report, report});
    if (program) {
      report_lacks(*program, report);
      warn_of_integers_for_floats(*program, report);
      name_kernels(*program, found);
    }
  } catch (const Error& error) {
    report(error.diagnostic());
  }
  std::ranges::stable_sort(found, {},
                           [](const Diagnostic& one) { return std::tie(one.file, one.line); });
  return found;
}

}  // namespace warpsmith::amdgcn
