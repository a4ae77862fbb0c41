// Where findings go. An error is thrown, and a warning goes to a handler. Rules can drop either, or
// make a warning an error.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "warpsmith/amdgcn/check.hpp"
#include "warpsmith/support/finding_rules.hpp"

namespace warpsmith {

using WarningHandler = std::function<void(const Diagnostic&)>;

/// Sends this process's warnings to `handler` instead of standard error. It gets each warning once,
/// and may be called from any thread. An empty handler restores the default.
void set_warning_handler(WarningHandler handler);

/// Sets the rules for every device that has none in its `ModuleOptions`. Returns the earlier rules.
FindingRules set_finding_rules(FindingRules rules);

/// Checks PTX or AMDGCN, as `warpsmith check` does, and returns the findings that the rules keep.
/// `name` is the file's name, if any, and `target` applies to a text that does not name its own.
std::vector<Diagnostic> check_assembly(std::string text, std::string name = {},
                                       std::string_view target = {},
                                       const FindingRules& rules = {});

/// The same, with the symbols and include folders that AMDGCN may need. The target may be any.
std::vector<Diagnostic> check_assembly_with(const amdgcn::CheckOptions& options, std::string text,
                                            std::string name = {}, const FindingRules& rules = {});

/// The findings as a SARIF 2.1.0 log, which CI services and editors can display.
std::string to_sarif(std::span<const Diagnostic> findings);

}  // namespace warpsmith
