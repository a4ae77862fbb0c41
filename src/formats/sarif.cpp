// Findings as SARIF 2.1.0. The section numbers are those of the OASIS standard.
#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "warpsmith/runtime/findings.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

using Sarif = nlohmann::ordered_json;

// A single brace would open a placeholder (3.11.5).
Sarif sarif_message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", escaped}};
}

// A relative path stays relative, which CI services resolve against the checkout.
std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        (byte < 0x80 && std::isalnum(byte) != 0) || contains(std::string_view("-._~/"), c);
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// A diagnostic's column counts bytes, and SARIF's counts characters.
int character_column(const Diagnostic& finding) {
  const std::string_view before =
      std::string_view(finding.source_line).substr(0, static_cast<std::size_t>(finding.column - 1));
  const auto continues_a_character = [](char c) {
    return (static_cast<unsigned char>(c) & 0xC0U) == 0x80;
  };
  return finding.column - static_cast<int>(std::ranges::count_if(before, continues_a_character));
}

Sarif physical_location(std::string_view file, int line, int column) {
  Sarif location = {{"artifactLocation", {{"uri", uri_of(file)}}}};
  if (line > 0) {
    location["region"]["startLine"] = line;
  }
  if (line > 0 && column > 0) {
    location["region"]["startColumn"] = column;
  }
  return location;
}

Sarif location_of(const Diagnostic& finding) {
  Sarif location = Sarif::object();
  if (!finding.file.empty()) {
    location["physicalLocation"] = physical_location(
        finding.file, finding.line, finding.column > 0 ? character_column(finding) : 0);
  }
  if (!finding.kernel.empty()) {
    location["logicalLocations"].push_back({{"name", finding.kernel}, {"kind", "function"}});
  }
  return location;
}

Sarif origin_of(const Diagnostic& finding) {
  const std::string_view origin = finding.origin;
  const std::size_t colon = origin.rfind(':');
  const int line = parse_number<int>(origin.substr(colon + 1)).value_or(0);
  return {{"physicalLocation", physical_location(origin.substr(0, colon), line, 0)},
          {"message", sarif_message("The source line that the instruction came from.")}};
}

Sarif frame_location(const SourceFrame& frame) {
  Sarif location = {{"physicalLocation", physical_location(frame.file, frame.line, 0)}};
  if (!frame.function.empty()) {
    location["logicalLocations"].push_back({{"name", frame.function}, {"kind", "function"}});
  }
  return location;
}

// Like ours, a stack starts with its innermost frame (3.44.3).
Sarif stack_of(const std::vector<SourceFrame>& frames, std::string_view title) {
  Sarif stack = {{"message", sarif_message(title)}};
  for (const SourceFrame& frame : frames) {
    stack["frames"].push_back({{"location", frame_location(frame)}});
  }
  return stack;
}

void add_source_lines(Sarif& result, const Diagnostic& finding) {
  const bool is_at_origin = finding.origin == fmt::format("{}:{}", finding.file, finding.line);
  if (!finding.origin.empty() && !is_at_origin) {
    result["relatedLocations"].push_back(origin_of(finding));
  }
  if (!finding.frames.empty()) {
    result["stacks"].push_back(stack_of(finding.frames, "The calls that lead here."));
  }
  if (const SourceFrame* other = users_frame(finding.other_frames)) {
    Sarif location = frame_location(*other);
    location["message"] = sarif_message("The other access.");
    result["relatedLocations"].push_back(std::move(location));
    result["stacks"].push_back(
        stack_of(finding.other_frames, "The calls that lead to the other access."));
  }
}

Sarif result_of(const Diagnostic& finding) {
  std::string text = finding.message;
  for (const std::string& note : finding.notes) {
    text += "\nnote: " + note;
  }
  Sarif result = {{"ruleId", to_string(finding.kind)},
                  {"level", finding.severity == Severity::error ? "error" : "warning"},
                  {"message", sarif_message(text)}};
  if (const Sarif location = location_of(finding); !location.empty()) {
    result["locations"].push_back(location);
  }
  add_source_lines(result, finding);
  return result;
}

Sarif rule_of(FindingKind kind) {
  const FindingKindInfo& info = info_of(kind);
  return {{"id", info.name},
          {"shortDescription", sarif_message(info.meaning)},
          {"properties", {{"category", to_string(info.category)}}}};
}

}  // namespace

std::string to_sarif(std::span<const Diagnostic> findings) {
  Sarif results = Sarif::array();
  std::set<FindingKind> kinds;
  for (const Diagnostic& finding : findings) {
    results.push_back(result_of(finding));
    kinds.insert(finding.kind);
  }
  Sarif rules = Sarif::array();
  for (const FindingKind kind : kinds) {
    rules.push_back(rule_of(kind));
  }
  Sarif run;
  run["tool"]["driver"] = {{"name", "warpsmith"}, {"version", WARPSMITH_VERSION}, {"rules", rules}};
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = std::move(results);
  Sarif log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"].push_back(std::move(run));
  // A message may quote bytes of the user's file that are not UTF-8.
  return log.dump(2, ' ', false, Sarif::error_handler_t::replace) + "\n";
}

}  // namespace warpsmith
