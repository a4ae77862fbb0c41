// Which findings to drop, and which warnings to treat as errors: `--allow` and `--deny`.
//
//   FindingRules rules;
//   rules.allow("race:scan.cpp").deny(FindingKind::performance);
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith {

class FindingRules {
 public:
  FindingRules() = default;
  /// From the values of `--allow` and `--deny`.
  FindingRules(const std::vector<std::string>& allowed, const std::vector<std::string>& denied);

  /// Drops the findings of this kind whose location or kernel name contains `text`. The location
  /// is "file:line", in the assembly or in any frame of the source that it came from.
  FindingRules& allow(FindingKind kind, std::string text = {});
  /// The same, from "KIND" or "KIND:TEXT". Throws for a kind that does not exist.
  FindingRules& allow(std::string_view rule);

  /// Turns warnings of this kind into errors, unless they are allowed.
  FindingRules& deny(FindingKind kind);
  FindingRules& deny(std::string_view kind);

  bool allows(const Diagnostic& finding) const;
  /// Returns the finding with the severity that the rules give it, or nothing if they drop it.
  std::optional<Diagnostic> apply(Diagnostic finding) const;

 private:
  struct Allowance {
    FindingKind kind;
    std::string text;
  };

  std::vector<Allowance> allowed_;
  std::vector<FindingKind> denied_;
};

}  // namespace warpsmith
