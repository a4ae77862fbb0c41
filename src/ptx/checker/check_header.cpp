// The module's .version, .target and .address_size.
#include <algorithm>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

Version read_version(Node number) {
  std::string_view major = number.text();
  const std::string_view minor = cut(major, ".");
  const Version version = {parse_number<int>(major).value_or(0),
                           parse_number<int>(minor).value_or(-1)};
  const bool is_newer = version > spec::tables.versions.back() && version.minor >= 0;
  if (!is_newer && !contains(spec::tables.versions, version)) {
    refuse(number, FindingKind::version, fmt::format("there is no PTX {}", number.text()));
  }
  if (contains(number.trivia(), '\n')) {
    refuse(number, FindingKind::version, "the version must be on the same line as .version");
  }
  return version;
}

bool is_target_option(std::string_view name) {
  return name == "debug" || name == "texmode_unified" || name == "texmode_independent" ||
         name == "map_f64_to_f32";
}

void check_target_fits_version(Node directive, Dialect dialect, Severity severity, Report& report) {
  if (dialect.is_target_known && dialect.version < dialect.target.first_version()) {
    report.add(directive,
               {FindingKind::version,
                fmt::format("{} needs PTX {} or later, but the module's version is {}",
                            dialect.target.name(), to_string(dialect.target.first_version()),
                            to_string(dialect.version))},
               severity);
  }
}

void check_target_options(Node root, Node directive, Dialect dialect, Report& report) {
  if (directive.child("debug") && !root.child(Kind::section) && !root.child(Kind::preprocessor)) {
    report.error(directive.child("debug"), FindingKind::directive,
                 "'debug' needs the DWARF sections that nvcc -G writes");
  }
  if (directive.child("map_f64_to_f32") && dialect.target.sm() >= 13) {
    report.error(directive.child("map_f64_to_f32"), FindingKind::target,
                 "map_f64_to_f32 is only for targets before sm_13");
  }
  if (directive.child("texmode_unified") && directive.child("texmode_independent")) {
    report.error(directive, FindingKind::target, "a module can have only one texture mode");
  }
}

// The statements that come first must be .version, then .target, then perhaps .address_size.
void check_header_order(Node root, Report& report) {
  std::string_view previous;
  for (const Node statement : root.children()) {
    const std::string_view name = statement.first().text();
    const bool is_misplaced = (name == ".version" && !previous.empty()) ||
                              (name == ".target" && previous != ".version" && previous != name) ||
                              (name == ".address_size" && previous != ".target");
    if (is_misplaced) {
      report.error(statement, FindingKind::directive,
                   "a module must begin with .version, .target and .address_size, in that order");
    }
    report.attempt([&] {
      if (name == ".address_size" && plain_integer(statement.last()) != 64) {
        report.error(statement.last(), FindingKind::directive,
                     "the address size must be 64: ptxas no longer builds 32-bit code");
      }
    });
    previous = statement.kind() == Kind::preprocessor ? previous : name;
  }
}

Dialect read_header(Node root, std::optional<Target> assumed, Report& report) {
  const Node version = find_directive(root, ".version");
  const Node target = find_directive(root, ".target");
  if (!target && assumed) {
    return {*assumed, version ? read_version(version.last()) : spec::tables.versions.back()};
  }
  if (!version || !target) {
    refuse(root, FindingKind::directive,
           fmt::format("the module has no {}", version ? ".target" : ".version"));
  }
  if (is_target_option(target.first().next().text())) {
    refuse(target, FindingKind::target, ".target must begin with an architecture, such as sm_90a");
  }
  Dialect dialect = {Target::all(GpuVendor::nvidia).back(), read_version(version.last())};
  const Severity severity = root.child(Kind::function) ? Severity::error : Severity::warning;
  for (Node next = target; next.first().text() == ".target"; next = next.next()) {
    dialect = apply_target(next, dialect, report);
    check_target_fits_version(next, dialect, severity, report);
    check_target_options(root, next, dialect, report);
  }
  if (assumed && dialect.is_target_known && assumed->index() != dialect.target.index()) {
    report.warning(
        target, FindingKind::target,
        fmt::format("the module is checked for its own .target {}, not for the requested {}",
                    dialect.target.name(), assumed->name()));
  }
  return dialect;
}

}  // namespace

// Of several architectures, the last one counts.
Dialect apply_target(Node directive, Dialect dialect, Report& report) {
  for (const Node argument : items(directive)) {
    std::string_view text = argument.text();
    if (argument.kind() == Kind::word || is_target_option(text)) {
      continue;
    }
    const std::string name =
        remove_prefix(text, "compute_") ? fmt::format("sm_{}", text) : std::string(text);
    try {
      dialect = {Target(GpuVendor::nvidia, name), dialect.version};
    } catch (const Error& error) {
      if (!dialect.is_newer_than_spec() || argument.kind() != Kind::name) {
        refuse(argument, FindingKind::target, error.diagnostic().message);
      }
      report.unchecked.push_back(argument);
      dialect.is_target_known = dialect.is_target_known && !name.starts_with("sm_");
    }
  }
  return dialect;
}

std::optional<Dialect> check_header(const Module& module, std::optional<Target> assumed,
                                    Report& report) {
  std::optional<Dialect> dialect;
  report.attempt([&] { dialect = read_header(module.root(), assumed, report); });
  if (find_directive(module.root(), ".target")) {
    check_header_order(module.root(), report);
  }
  return dialect;
}

}  // namespace warpsmith::ptx
