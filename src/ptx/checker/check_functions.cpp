// A function's prototype and launch bounds.
#include <algorithm>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using spec::Place;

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

void check_preserved(const FunctionView& function, std::string_view name, std::uint64_t most,
                     Report& report) {
  const std::optional<Dim3> count = function.dimensions(name);
  if (count && count->volume() > most && function.body) {
    report.error(find_directive(function.node, name), FindingKind::directive,
                 fmt::format("{} can preserve at most {} registers", name, most));
  }
}

// A device function has each of its directives at most once, .noreturn first and .language last.
void check_directive_order(const FunctionView& function) {
  std::vector<std::string_view> seen;
  for (const Node part : function.node.children()) {
    if (part.kind() != Kind::directive) {
      continue;
    }
    const std::string_view name = part.first().text();
    if (!function.body && (function.is_kernel || name == ".language")) {
      refuse(part, FindingKind::directive, fmt::format("{} needs the function's body", name));
    }
    if (!function.is_kernel && contains(seen, name)) {
      refuse(part, FindingKind::directive, fmt::format("the function already has {}", name));
    }
    if (!function.is_kernel && contains(seen, ".language")) {
      refuse(part, FindingKind::directive, fmt::format("{} must come before .language", name));
    }
    if (name == ".noreturn" && !seen.empty()) {
      refuse(part, FindingKind::directive, fmt::format(".noreturn must come before {}", seen[0]));
    }
    seen.push_back(name);
  }
}

void check_keywords(const FunctionView& function, Place place) {
  const Node name = function.node.child(Kind::name);
  const auto refuse_if = [&](bool is_wrong, const char* message) {
    if (is_wrong) {
      refuse(name, FindingKind::declaration, message);
    }
  };
  const bool is_nested = place != Place::module;
  refuse_if(function.linkage == ".common", "only a variable can be .common");
  refuse_if(function.body && (is_nested || function.linkage == ".extern"),
            "an .extern or nested function cannot have a body");
  refuse_if(function.is_kernel && is_nested, "a kernel cannot be declared inside a function");
  refuse_if(function.is_kernel && function.node.child(Kind::parameters).next().id() == name.id(),
            "a kernel cannot return a result");
  if (const Node attribute = function.node.child(Kind::attribute)) {
    refuse_if(!function.node.child(".func") || attribute.child(".managed"),
              "the only attribute of a function is .unified, on a .func");
  }
  if (function.node.child(".callprototype")) {
    refuse_if(function.name != "_" || !function.linkage.empty() || function.body || !is_nested,
              "a .callprototype must be inside a function, with the name _ and no linkage");
  }
}

void check_parameter_shapes(const FunctionView& function, Dialect dialect) {
  if (function.results.size() > 1 &&
      (function.results[0].space == Space::param || dialect.version >= Version{3, 0})) {
    refuse(function.node.child(Kind::name), FindingKind::declaration,
           "a function can have at most one result: return an array in .param");
  }
  for (const auto* list : {&function.results, &function.parameters}) {
    for (const VariableView& parameter : *list) {
      if (parameter.range || parameter.dimensions.size() > 1 || parameter.initializer) {
        refuse(parameter.node, FindingKind::declaration,
               "a parameter must be a plain name, or an array of one dimension");
      }
      const bool is_last = list == &function.parameters && &parameter == &list->back();
      if (!is_last && !parameter.dimensions.empty() && parameter.bytes() == 0) {
        refuse(parameter.node, FindingKind::declaration,
               "only a function's last parameter can be an array with no size");
      }
    }
  }
}

Site site_of_parameters(const FunctionView& function) {
  if (function.is_kernel) {
    return Site::kernel_parameter;
  }
  return function.body ? Site::function_parameter : Site::prototype_parameter;
}

}  // namespace

void check_prototype(const FunctionView& function, Place place, Dialect dialect, Report& report) {
  for (const Node part : function.node.children()) {
    if (part.kind() == Kind::directive) {
      check_directive(part, function.is_kernel ? Place::kernel : Place::function, dialect, report);
    } else if (part.kind() == Kind::attribute) {
      report.attempt([&] { check_attribute(part, dialect, report); });
    } else if (part.kind() == Kind::parameters) {
      for (const Node parameter : items(part)) {
        check_declaration(parameter, site_of_parameters(function), dialect, report);
      }
    }
  }
  report.attempt([&] { check_keywords(function, place); });
  report.attempt([&] { check_parameter_shapes(function, dialect); });
  report.attempt([&] { check_directive_order(function); });
  report.attempt([&] { check_function_directives(function, dialect, report); });
  if (function.is_kernel) {
    check_parameter_bytes(function, dialect, report);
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
  const std::optional<Dim3> cluster = function.dimensions(".reqnctapercluster");
  if (find(".blocksareclusters") && (!find(".reqntid") || !cluster || cluster->x == 0)) {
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
  check_preserved(function, ".abi_preserve", 239, report);
  check_preserved(function, ".abi_preserve_control", 11, report);
}

}  // namespace warpsmith::ptx
