// Applies the user's rules to a finding, and delivers it.
#pragma once

#include <memory>
#include <optional>

#include "warpsmith/runtime/module_options.hpp"

namespace warpsmith {

class WarningChannel;

class FindingSink {
 public:
  /// The sink of the process: `set_finding_rules`, and `set_warning_handler` or standard error.
  FindingSink() = default;
  /// A device's sink. Settings that the options do not give come from the process.
  explicit FindingSink(const ModuleOptions& options);

  FindingRules rules() const;

  /// Drops an allowed finding, throws an error, and passes a warning to the handler once.
  void report(const Diagnostic& finding) const;

 private:
  std::optional<FindingRules> rules_;
  std::shared_ptr<WarningChannel> warnings_;
};

}  // namespace warpsmith
