#include "warpsmith/amdgcn/check.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "amdgcn/analysis/program.hpp"
#include "support/text.hpp"

namespace warpsmith::amdgcn {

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
    report({"encoding", "the assembler refuses a byte order mark; save the file without one", name,
            1, 1});
  }
  try {
    std::optional<Program> program =
        read_program(parse(std::move(text), std::move(name)), options.target, report);
    if (program) {
      link_branches(*program, report);
      for (const auto find : {find_missing_waits, find_missing_states}) {
        for (const Lack& lack : find(*program)) {
          report(program->steps[lack.step].place.diagnose(std::string(lack.kind), to_string(lack)));
        }
      }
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
