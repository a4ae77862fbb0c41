// Writes the lifted file: a struct of the module's handles, a C++ function for each PTX function,
// and `build_module`, which declares everything in its original order.
#include <algorithm>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/lift/lifting.hpp"
#include "ptx/lift/structure.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/lift.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

// Returns the first warning. Findings about the encoding are ignored, because they do not carry
// over to the lifted module.
std::optional<Diagnostic> require_no_error(const Module& module) {
  std::optional<Diagnostic> first_warning;
  for (Diagnostic& finding : check(module)) {
    if (finding.kind == FindingKind::encoding) {
      continue;
    }
    if (finding.severity == Severity::error) {
      throw Error(std::move(finding));
    }
    if (!first_warning) {
      first_warning = std::move(finding);
    }
  }
  return first_warning;
}

Dialect liftable_dialect(const Module& module) {
  const Node target = find_directive(module.root(), ".target");
  for (const std::string_view option : {"debug", "map_f64_to_f32"}) {
    if (target.child(option)) {
      cannot_lift(target.child(option),
                  option == "debug" ? "DWARF: compile without -G" : "this option");
    }
  }
  Report report;
  const Dialect dialect = check_header(module, {}, report).value();
  if (!dialect.is_target_known || dialect.version < dialect.target.first_version()) {
    cannot_lift(target, "a target that its spec or this version of PTX does not have");
  }
  return dialect;
}

class ModuleLifter {
 public:
  explicit ModuleLifter(const Module& module)
      : module_(module),
        first_warning_(require_no_error(module)),
        lifting_(module, liftable_dialect(module)) {}

  std::string run(const LiftOptions& options) {
    open_build_module();
    for (const Node statement : module_.root().children()) {
      lift_statement(statement);
    }
    build_.line("return module;");
    build_.close("}");

    CppWriter head;
    head.comment(fmt::format("Lifted from {} by `warpsmith lift`.", module_.name()));
    std::string text = head.text() + (options.with_main ? "#include <iostream>\n\n" : "") +
                       "#include \"warpsmith/ptx/builder.hpp\"\n\nusing namespace warpsmith;\n\n";
    if (!fields_.empty() || !functions_.text().empty()) {
      text += "namespace {\n\n" + symbols_struct() + functions_.text() + "}  // namespace\n\n";
    }
    text += without_idle_symbols(build_.text());
    return text + (options.with_main
                       ? "\nint main() {\n  std::cout << ptx::emit(build_module().ir());\n}\n"
                       : "");
  }

 private:
  void open_build_module() {
    const Node target = find_directive(module_.root(), ".target");
    const Version version = lifting_.dialect.version;
    build_.open("ptx::ModuleBuilder build_module() {");
    if (first_warning_) {
      build_.comment(fmt::format("A strict builder may refuse this file. At line {}, {}.",
                                 first_warning_->line, first_warning_->message));
    }
    build_.line(
        fmt::format("ptx::ModuleBuilder module(\"{}\", {{.version = ptx::Version{{{}, {}}}, "
                    ".line_info = false{}{}}});",
                    lifting_.dialect.target.name(), version.major, version.minor,
                    target.child("texmode_independent") ? ", .independent_samplers = true" : "",
                    first_warning_ ? ", .is_strict = false" : ""));
    build_.line("Symbols symbols;");
  }

  std::string without_idle_symbols(std::string text) const {
    constexpr std::string_view line = "  Symbols symbols;\n";
    return fields_.empty() ? text.erase(text.find(line), line.size()) : text;
  }

  std::string symbols_struct() const {
    return fields_.empty() ? ""
                           : fmt::format("struct Symbols {{\n  {}\n}};\n\n", join(fields_, "\n  "));
  }

  // Returns `symbols.name = ` for the first declaration of a symbol that is used, and otherwise "".
  std::string assignment(Node name, std::string_view type) {
    const Symbol& symbol = *lifting_.symbols.find(name);
    if (name.text().starts_with('%')) {
      cannot_lift(name, "a symbol that begins with '%'");
    }
    if (!lifting_.is_used(symbol) || lifting_.is_bound(symbol)) {
      return "";
    }
    const std::string field = field_names_.claim(short_name(name.text()));
    fields_.push_back(fmt::format("{} {};", type, field));
    lifting_.bind(symbol, "symbols." + field);
    return fmt::format("symbols.{} = ", field);
  }

  void lift_variable(const VariableView& variable, Node declaration) {
    const Node name = variable.node.first();
    if (!variable.opaque_type.empty() && lifting_.symbols.find(name)->earlier != nullptr) {
      cannot_lift(name, "a texture, sampler or surface that is declared twice");
    }
    if (variable.opaque_type.empty() || variable.initializer || !variable.dimensions.empty()) {
      const std::string braces = lift_declaration(variable, declaration, variable.name, lifting_);
      build_.line(fmt::format("{}module.variable({}, {});", assignment(name, "Variable"),
                              lift_space(variable.space), braces));
    } else {
      build_.line(fmt::format("{}module.opaque(ptx::Opaque::{}, \"{}\", {});",
                              assignment(name, "Variable"), variable.opaque_type, variable.name,
                              lift_linkage(variable.linkage)));
    }
  }

  // Writes the C++ function, and returns the `Body` that calls it.
  std::string write_function(const FunctionView& function) {
    const std::string name =
        function_names_.claim((function.body ? "build_" : "declare_") + short_name(function.name));
    CppWriter body;
    body.open("");
    lifting_.has_used_module_symbol = false;
    lift_function(function, lifting_, body);
    body.close("}");
    const bool needs_symbols = lifting_.has_used_module_symbol;
    if (demangled(function.name) != function.name) {
      functions_.comment(demangled(function.name));
    }
    functions_.append(fmt::format("void {}(ptx::Builder&{}{}) {{{}\n", name,
                                  body.text() == "\n}\n" ? "" : " k",
                                  needs_symbols ? ", const Symbols& symbols" : "", body.text()));
    return needs_symbols ? fmt::format("[&](ptx::Builder& k) {{ {}(k, symbols); }}", name) : name;
  }

  void add_function(const FunctionView& function) {
    const std::string target = assignment(function.node.child(Kind::name), "ptx::Function");
    const std::string_view kind = function.is_kernel ? "kernel" : "function";
    if (function.body && !target.empty() && calls_itself(function)) {
      FunctionView heading = function;
      heading.body = function.body.child(Kind::null);
      write_call(heading, target, fmt::format("declare_{}", kind), ".extern");
      write_call(function, "", kind, function.is_kernel ? ".visible" : "");
    } else if (function.body) {
      write_call(function, target, kind, function.is_kernel ? ".visible" : "");
    } else {
      write_call(function, target, fmt::format("declare_{}", kind), ".extern");
    }
  }

  void write_call(const FunctionView& function, const std::string& target, std::string_view method,
                  std::string_view default_linkage) {
    const std::string linkage =
        function.linkage == default_linkage ? "" : ", " + lift_linkage(function.linkage);
    const std::string body = write_function(function);
    build_.line(fmt::format("{}module.{}(\"{}\", {}{}){};", target, method, function.name, body,
                            linkage, method == "kernel" && !target.empty() ? ".function" : ""));
  }

  bool calls_itself(const FunctionView& function) const {
    const Symbol* own = lifting_.symbols.find(function.node.child(Kind::name));
    bool found = false;
    walk(function.body, [&](Node node) { found |= lifting_.symbols.find(node) == own; });
    return found;
  }

  void lift_statement(Node node) {
    const std::string_view word = node.first().text();
    if (node.kind() == Kind::declaration) {
      std::ranges::for_each(variables(node),
                            [&](const VariableView& variable) { lift_variable(variable, node); });
    } else if (node.kind() == Kind::function) {
      if (node.child(Kind::attribute)) {
        cannot_lift(node.child(Kind::attribute), "a function's attribute");
      }
      add_function(FunctionView(node));
    } else if (word == ".alias") {
      const std::vector<Node> names = items(node);
      build_.line(fmt::format("module.alias({}, {});", lifting_.name(names.at(1)),
                              lifting_.name(names.at(2))));
    } else if (word == ".pragma") {
      std::ranges::for_each(lift_pragmas(node), [&](const std::string& text) {
        build_.line(fmt::format("module.pragma({});", text));
      });
    } else if (node.kind() == Kind::section && !is_debug_information(node)) {
      cannot_lift(node, "a section");
    }
  }

  const Module& module_;
  std::optional<Diagnostic> first_warning_;
  Lifting lifting_;
  Identifiers field_names_;
  Identifiers function_names_;
  std::vector<std::string> fields_;
  CppWriter functions_;
  CppWriter build_;
};

}  // namespace

std::string lift(const Module& module, const LiftOptions& options) {
  return ModuleLifter(module).run(options);
}

}  // namespace warpsmith::ptx
