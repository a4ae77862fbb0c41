// The checks for everything except instructions. The builder runs some of them on what it writes.
#pragma once

#include "ptx/checker/report.hpp"
#include "ptx/checker/resolver.hpp"

namespace warpsmith::ptx {

/// Where a declaration appears.
enum class Site : std::uint8_t { module, body, kernel_parameter, function_parameter };

/// Runs the checks on a declaration that need no name lookup.
void check_declaration(Node declaration, Site site, Dialect dialect, Report& report);
void check_initializer_names(const VariableView& variable, Resolver& resolver, Report& report);
void check_redeclarations(const SymbolTable& symbols, Report& report);

/// Reads `.version`, `.target` and `.address_size`. Returns nothing if the module cannot be checked
/// further.
std::optional<Dialect> check_header(const Module& module, std::optional<Target> assumed,
                                    Report& report);
void check_directive(Node directive, spec::Place place, Dialect dialect, Report& report);
/// Checks that the directives between a function's parameters and its body are valid together.
void check_function_directives(const FunctionView& function, Dialect dialect, Report& report);

/// These report features that need a later PTX version.
void check_pragma_features(Node pragma, Dialect dialect, Report& report);
void check_variable_features(const VariableView& variable, Site site, Dialect dialect,
                             Report& report);
void check_attribute_features(Node attribute, Dialect dialect, Report& report);

void check_parameter_bytes(const FunctionView& kernel, Dialect dialect, Report& report);
/// Checks the size of constant memory, and the static shared memory of each kernel and its callees.
void check_memory(const Module& module, const SymbolTable& symbols, Dialect dialect,
                  Report& report);

}  // namespace warpsmith::ptx
