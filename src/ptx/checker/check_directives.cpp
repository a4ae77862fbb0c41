// The module's header, launch bounds, and the other directives.
#include <algorithm>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/constant.hpp"
#include "support/affixes.hpp"
#include "support/bits.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using spec::Place;

[[noreturn]] void fail(Node node, FindingKind kind, std::string message) {
  throw Error(node.diagnose(kind, std::move(message)));
}

std::vector<Node> arguments_of(Node directive) {
  std::vector<Node> arguments = items(directive);
  arguments.erase(arguments.begin());
  return arguments;
}

Version read_version(Node number) {
  std::string_view major = number.text();
  const std::string_view minor = cut(major, ".");
  const Version version = {parse_number<int>(major).value_or(0),
                           parse_number<int>(minor).value_or(-1)};
  if (!contains(spec::tables.versions, version)) {
    fail(number, FindingKind::version,
         fmt::format(
             "there is no PTX {} in Warpsmith's spec; the newest version that it knows is {}",
             number.text(), to_string(spec::tables.versions.back())));
  }
  return version;
}

Target read_target(Node directive) {
  const std::vector<std::string> options = {"debug", "texmode_unified", "texmode_independent",
                                            "map_f64_to_f32"};
  std::optional<Target> target;
  for (const Node argument : arguments_of(directive)) {
    std::string_view text = argument.text();
    if (contains(options, text)) {
      continue;
    }
    const std::string name =
        remove_prefix(text, "compute_") ? fmt::format("sm_{}", text) : std::string(text);
    try {
      target = Target(GpuVendor::nvidia, name);
    } catch (const Error& error) {
      fail(argument, FindingKind::target, error.diagnostic().message);
    }
  }
  if (!target) {
    fail(directive, FindingKind::target, ".target must name an architecture, such as sm_90a");
  }
  return *target;
}

// The statements that come first must be .version, then .target, then perhaps .address_size.
void check_header_order(Node root, Report& report) {
  std::string_view previous;
  for (const Node statement : root.children()) {
    const std::string_view name = statement.first().text();
    const bool is_misplaced = (name == ".version" && !previous.empty()) ||
                              (name == ".address_size" && previous != ".target");
    if (is_misplaced) {
      report.error(statement, FindingKind::directive,
                   "a module must begin with .version, .target and .address_size, in that order");
    }
    if (name == ".address_size" && statement.last().text() != "64") {
      report.error(statement.last(), FindingKind::directive,
                   "the address size must be 64: ptxas no longer builds 32-bit code");
    }
    previous = statement.kind() == Kind::preprocessor ? previous : name;
  }
}

Dialect read_header(const Module& module, std::optional<Target> assumed, Report& report) {
  const Node root = module.root();
  const Node version = find_directive(root, ".version");
  const Node target = find_directive(root, ".target");
  if (!target && assumed) {
    return {*assumed, version ? read_version(version.last()) : spec::tables.versions.back()};
  }
  if (!version || !target) {
    fail(root, FindingKind::directive,
         fmt::format("the module has no {}", version ? ".target" : ".version"));
  }
  const Dialect dialect = {read_target(target), read_version(version.last())};
  if (assumed && assumed->index() != dialect.target.index()) {
    report.warning(
        target, FindingKind::target,
        fmt::format("the module is checked for its own .target {}, not for the requested {}",
                    dialect.target.name(), assumed->name()));
  }
  if (dialect.version < dialect.target.first_version()) {
    report.add(target,
               {FindingKind::version,
                fmt::format("{} needs PTX {} or later, but the module's version is {}",
                            dialect.target.name(), to_string(dialect.target.first_version()),
                            to_string(dialect.version))},
               root.child(Kind::function) ? Severity::error : Severity::warning);
  }
  if (target.child("debug") && !root.child(Kind::section) && !root.child(Kind::preprocessor)) {
    report.error(target.child("debug"), FindingKind::directive,
                 "'debug' needs the DWARF sections that nvcc -G writes");
  }
  if (target.child("map_f64_to_f32") && dialect.target.sm() >= 13) {
    report.error(target.child("map_f64_to_f32"), FindingKind::target,
                 "map_f64_to_f32 is only for targets before sm_13");
  }
  return dialect;
}

std::string_view place_in_words(Place place) {
  switch (place) {
    case Place::module:
      return "outside a function";
    case Place::kernel:
      return "on a kernel";
    case Place::function:
      return "on a device function";
    case Place::section:
      return "in a section";
    default:
      return "in a function's body";
  }
}

void check_arguments(Node directive, const spec::Directive& row, Place place) {
  const std::vector<Node> arguments = arguments_of(directive);
  if (arguments.size() < row.fewest_arguments || arguments.size() > row.most_arguments) {
    const bool is_short = arguments.size() < row.fewest_arguments;
    fail(directive, FindingKind::directive,
         fmt::format("{} takes at {} {}", row.name, is_short ? "least" : "most",
                     count_of(is_short ? row.fewest_arguments : row.most_arguments, "argument")));
  }
  for (const Node argument : arguments) {
    if (row.name == ".pragma") {
      if (argument.kind() != Kind::string) {
        fail(argument, FindingKind::directive, "a pragma must be a string in quotes");
      }
    } else if (place == Place::kernel || place == Place::function) {
      evaluate_size(argument);
    } else if (const auto value = place == Place::section ? evaluate(argument) : std::nullopt) {
      if (!value->is_integer() ||
          !fits_in_bytes(value->integer(), size_of(*type_named(row.name.substr(1))))) {
        fail(argument, FindingKind::directive,
             fmt::format("this value does not fit in {}", row.name));
      }
    }
  }
}

// ptxas accepts a bound that no GPU can meet, and the launch then fails.
void check_bound(const FunctionView& function, std::string_view name, std::uint64_t most,
                 std::string_view unit, Report& report) {
  const std::optional<Dim3> sizes = function.dimensions(name);
  if (!sizes || (sizes->volume() >= 1 && sizes->volume() <= most)) {
    return;
  }
  const bool is_refused = sizes->volume() == 0 && name.find("cluster") == std::string_view::npos;
  report.add(find_directive(function.node, name),
             {FindingKind::launch_bounds,
              fmt::format("{} must specify 1 to {} {}, not {}", name, most, unit, sizes->volume())},
             is_refused ? Severity::error : Severity::warning);
}

}  // namespace

std::optional<Dialect> check_header(const Module& module, std::optional<Target> assumed,
                                    Report& report) {
  std::optional<Dialect> dialect;
  report.attempt([&] { dialect = read_header(module, assumed, report); });
  if (find_directive(module.root(), ".target")) {
    check_header_order(module.root(), report);
  }
  return dialect;
}

void check_directive(Node directive, Place place, Dialect dialect, Report& report) {
  const std::string_view name = directive.first().text();
  const spec::Directive* row = spec::find_directive(name);
  if (row == nullptr) {
    std::vector<std::string> known = {".entry", ".func",  ".visible", ".extern",
                                      ".reg",   ".param", ".global",  ".shared",
                                      ".local", ".const", ".section"};
    for (const spec::Directive& other : spec::tables.directives) {
      known.emplace_back(other.name);
    }
    report.error(directive, FindingKind::directive,
                 fmt::format("'{}' is not a directive{}", name, suggestion(name, known)));
  } else if (!overlap(row->places, place)) {
    report.error(directive, FindingKind::directive,
                 fmt::format("{} is not allowed {}", name, place_in_words(place)));
  } else {
    report.require(directive, row->gate, name, dialect);
    report.attempt([&] { check_arguments(directive, *row, place); });
    if (name == ".pragma") {
      check_pragma_features(directive, dialect, report);
    }
  }
}

void check_function_directives(const FunctionView& function, Dialect dialect, Report& report) {
  const auto find = [&](std::string_view name) {
    return find_directive(function.node, name);
  };
  const auto refuse_both = [&](std::string_view one, std::string_view other) {
    if (find(one) && find(other)) {
      report.error(find(other), FindingKind::launch_bounds,
                   fmt::format("a kernel may have {} or {}, but not both", one, other));
    }
  };
  refuse_both(".maxntid", ".reqntid");
  refuse_both(".reqnctapercluster", ".maxclusterrank");
  if (find(".blocksareclusters") && (!find(".reqntid") || !find(".reqnctapercluster"))) {
    report.error(find(".blocksareclusters"), FindingKind::launch_bounds,
                 ".blocksareclusters needs .reqntid and .reqnctapercluster");
  }
  if (find(".noreturn") && !function.results.empty()) {
    report.error(find(".noreturn"), FindingKind::directive,
                 "a function with a result cannot be .noreturn");
  }
  if (find(".maxnctapersm") && dialect.version >= Version{2, 1}) {
    report.error(find(".maxnctapersm"), FindingKind::version,
                 ".maxnctapersm was removed in PTX 2.1: use .minnctapersm");
  }
  check_bound(function, ".maxntid", 1024, "threads", report);
  check_bound(function, ".reqntid", 1024, "threads", report);
  check_bound(function, ".maxnreg", 255, "registers", report);
  check_bound(function, ".minnctapersm", 32, "blocks", report);
  check_bound(function, ".reqnctapercluster", 16, "blocks", report);
  check_bound(function, ".maxclusterrank", 16, "blocks", report);
}

}  // namespace warpsmith::ptx
