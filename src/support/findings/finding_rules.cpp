#include "warpsmith/support/finding_rules.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

FindingKind require_kind(std::string_view name) {
  if (const std::optional<FindingKind> kind = finding_kind_named(name)) {
    return *kind;
  }
  std::vector<std::string> names;
  for (const FindingKindInfo& info : finding_kinds()) {
    names.emplace_back(info.name);
  }
  throw Error(FindingKind::argument,
              fmt::format("'{}' is not a kind of finding (a finding ends with its kind, in "
                          "brackets){}",
                          name, suggestion(name, names)));
}

bool mentions(const Diagnostic& finding, std::string_view text) {
  const auto has_text = [&](std::string_view field) {
    return field.find(text) != std::string_view::npos;
  };
  const auto is_mentioned = [&](const SourceFrame& frame) {
    return has_text(fmt::format("{}:{}", frame.file, frame.line)) || has_text(frame.function);
  };
  return has_text(fmt::format("{}:{}", finding.file, finding.line)) || has_text(finding.origin) ||
         has_text(finding.kernel) || has_text(demangled(finding.kernel)) ||
         std::ranges::any_of(finding.frames, is_mentioned) ||
         std::ranges::any_of(finding.other_frames, is_mentioned);
}

}  // namespace

FindingRules::FindingRules(const std::vector<std::string>& allowed,
                           const std::vector<std::string>& denied) {
  for (const std::string& rule : allowed) {
    allow(rule);
  }
  for (const std::string& kind : denied) {
    deny(kind);
  }
}

FindingRules& FindingRules::allow(FindingKind kind, std::string text) {
  allowed_.push_back({kind, std::move(text)});
  return *this;
}

FindingRules& FindingRules::allow(std::string_view rule) {
  const std::string_view text = cut(rule, ":");
  return allow(require_kind(rule), std::string(text));
}

FindingRules& FindingRules::deny(FindingKind kind) {
  denied_.push_back(kind);
  return *this;
}

FindingRules& FindingRules::deny(std::string_view kind) {
  return deny(require_kind(kind));
}

bool FindingRules::allows(const Diagnostic& finding) const {
  return std::ranges::any_of(allowed_, [&](const Allowance& allowance) {
    return allowance.kind == finding.kind && mentions(finding, allowance.text);
  });
}

std::optional<Diagnostic> FindingRules::apply(Diagnostic finding) const {
  if (allows(finding)) {
    return std::nullopt;
  }
  if (contains(denied_, finding.kind)) {
    finding.severity = Severity::error;
  }
  return finding;
}

}  // namespace warpsmith
