// The checks for everything except instructions. The builder runs some of them on what it writes.
#pragma once

#include "ptx/checker/report.hpp"
#include "ptx/checker/resolver.hpp"

namespace warpsmith::ptx {

/// Where a declaration appears. A prototype is a device function without a body.
enum class Site : std::uint8_t {
  module,
  body,
  kernel_parameter,
  function_parameter,
  prototype_parameter
};

inline void require_in_declaration(bool condition, Node node, std::string_view message) {
  if (!condition) {
    refuse(node, FindingKind::declaration, std::string(message));
  }
}

/// Runs the checks on a declaration that need no name lookup.
void check_declaration(Node declaration, Site site, Dialect dialect, Report& report);
void check_attribute(Node attribute, Dialect dialect, Report& report);
void check_initializer(const VariableView& variable, Dialect dialect, Report& report);
void check_initializer_names(const VariableView& variable, Resolver& resolver, Report& report);
/// Reports the names that are reserved, or declared twice in ways that conflict.
void check_declared_names(const SymbolTable& symbols, const Module& module, Report& report);

/// Reads `.version`, `.target` and `.address_size`. Returns nothing if the module cannot be checked
/// further.
std::optional<Dialect> check_header(const Module& module, std::optional<Target> assumed,
                                    Report& report);
/// Returns the dialect that holds after a `.target` directive.
Dialect apply_target(Node directive, Dialect dialect, Report& report);

/// Returns the spec's row for a directive or a section, or null if it is unknown or misplaced.
const spec::Directive* check_placement(Node directive, spec::Place place, Dialect dialect,
                                       Report& report);
void check_directive(Node directive, spec::Place place, Dialect dialect, Report& report);
void check_pragma(Node string, spec::Place place, Dialect dialect, Report& report);
/// Throws unless the node is an integer literal of 32 bits. Most directives take no expressions.
std::uint32_t plain_integer(Node node);

/// Checks a function's keyword, linkage, parameters and directives.
void check_prototype(const FunctionView& function, spec::Place place, Dialect dialect,
                     Report& report);
/// Checks that the directives between a function's parameters and its body are valid together.
void check_function_directives(const FunctionView& function, Dialect dialect, Report& report);

void check_parameter_bytes(const FunctionView& kernel, Dialect dialect, Report& report);
/// Checks the size of constant memory, and the static shared memory of each kernel and its callees.
void check_memory(const Module& module, const SymbolTable& symbols, Dialect dialect,
                  Report& report);

}  // namespace warpsmith::ptx
