#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ptx/checker/checker.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

/// Collects the findings for one module.
class Report {
 public:
  void add(Node at, Violation violation, Severity severity = Severity::error) {
    Diagnostic& added =
        diagnostics.emplace_back(at.diagnose(violation.kind, std::move(violation.message)));
    added.notes = std::move(violation.notes);
    added.severity = severity;
  }
  void error(Node at, FindingKind kind, std::string message) {
    add(at, {kind, std::move(message)});
  }
  void warning(Node at, FindingKind kind, std::string message) {
    add(at, {kind, std::move(message)}, Severity::warning);
  }
  void require(Node at, const spec::Gate& gate, std::string_view feature, Dialect dialect) {
    if (std::optional<Violation> violation = check_gate(gate, feature, dialect)) {
      add(at, std::move(*violation));
    }
  }

  /// Reports something that the spec lacks. A module that is newer than the spec may well be right.
  void unknown(Node at, Violation violation, Dialect dialect) {
    if (dialect.is_newer_than_spec()) {
      unchecked.push_back(at);
    } else {
      add(at, std::move(violation));
    }
  }

  /// Runs a check and records any error that it throws, such as for a malformed constant.
  template <class Check>
  void attempt(Check&& check) {
    try {
      std::forward<Check>(check)();
    } catch (const Error& error) {
      diagnostics.push_back(error.diagnostic());
    }
  }

  std::vector<Diagnostic> diagnostics;
  std::vector<Node> unchecked;  ///< What `unknown` has let pass.
};

[[noreturn]] inline void refuse(Node at, FindingKind kind, std::string message) {
  throw Error(at.diagnose(kind, std::move(message)));
}

}  // namespace warpsmith::ptx
