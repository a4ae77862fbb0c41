// The strings of .pragma.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/lexer.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

// These pragmas are allowed only in a function's body.
struct BodyPragma {
  std::string_view name;
  Version version;
  int least_sm;
  bool takes_number;
};

constexpr std::array<BodyPragma, 4> body_pragmas = {{{"used_bytes_mask", {8, 3}, 0, true},
                                                     {"enable_smem_spilling", {8, 7}, 75, false},
                                                     {"frequency", {9, 0}, 0, true},
                                                     {"mma_throughput", {9, 3}, 0, false}}};

void check_pragma_gate(Node string, const BodyPragma& pragma, Dialect dialect, Report& report) {
  if (std::optional<Violation> late =
          check_gate(spec::since(pragma.version), pragma.name, dialect)) {
    // ptxas 13.0 skips the pragmas of later releases as unknown ones.
    const bool is_skipped = pragma.version > Version{9, 0} && dialect.version <= Version{9, 0};
    report.add(string, std::move(*late), is_skipped ? Severity::warning : Severity::error);
  }
  if (dialect.target.sm() < pragma.least_sm) {
    report.error(string, FindingKind::target,
                 fmt::format("{} needs sm_{} or later, but the target is {}", pragma.name,
                             pragma.least_sm, dialect.target.name()));
  }
}

}  // namespace

void check_pragma(Node string, spec::Place place, Dialect dialect, Report& report) {
  if (string.kind() != Kind::string) {
    refuse(string, FindingKind::directive, "a pragma must be a string in quotes");
  }
  std::string_view text = string.text().substr(1, string.text().size() - 2);
  const auto* pragma = std::ranges::find_if(
      body_pragmas, [&](const BodyPragma& known) { return text.starts_with(known.name); });
  if (pragma == body_pragmas.end()) {
    // Elsewhere, ptxas skips a pragma that it does not know.
    if (place == spec::Place::module && text != "nounroll") {
      report.unknown(string,
                     {FindingKind::directive, "the only pragma outside a function is \"nounroll\""},
                     dialect);
    }
    return;
  }
  if (place != spec::Place::body) {
    refuse(string, FindingKind::directive,
           fmt::format("the pragma {} is allowed only in a function's body", pragma->name));
  }
  check_pragma_gate(string, *pragma, dialect, report);
  std::string_view number = trim(text.substr(pragma->name.size()));
  if (pragma->name == "used_bytes_mask") {
    remove_prefix(number, "-");
  }
  if (pragma->takes_number && token_kind(number) != Kind::integer) {
    refuse(string, FindingKind::directive,
           fmt::format("the pragma {} needs one integer after its name", pragma->name));
  }
}

}  // namespace warpsmith::ptx
