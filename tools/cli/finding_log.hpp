// What `check`, `run` and `sanitize` share: --allow, --deny and --findings.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "commands.hpp"
#include "warpsmith/runtime/findings.hpp"

namespace warpsmith::cli {

class FindingLog {
 public:
  /// Fails for an unknown kind, and if the SARIF file would replace an input.
  FindingLog(const FindingOptions& options, const std::vector<std::string>& inputs);

  const FindingRules& rules() const { return rules_; }

  /// These record what the command prints.
  void add(const Diagnostic& finding);
  void add(const std::exception& error);

  /// Writes the SARIF file, if one was asked for.
  void write() const;

 private:
  FindingRules rules_;
  std::string path_;
  std::vector<Diagnostic> findings_;
};

}  // namespace warpsmith::cli
