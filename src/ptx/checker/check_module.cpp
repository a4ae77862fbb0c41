// Walks a module, and hands each statement to its check.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/constant.hpp"
#include "ptx/ir/parser.hpp"
#include "support/encoding.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using spec::Place;

// ptxas refuses these bytes wherever they stand, even in a comment.
void check_encoding(const SyntaxTree& tree, Report& report) {
  const std::string_view text = tree.source();
  const auto add = [&](std::size_t offset, const char* message) {
    report.diagnostics.push_back(tree.diagnose_offset(offset, FindingKind::encoding, message));
  };
  std::size_t i = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  if (i != 0) {
    add(0, "ptxas refuses a byte order mark: save the file as plain ASCII");
  }
  for (; i < text.size(); ++i) {
    if (text[i] == '\0' || static_cast<unsigned char>(text[i]) > 0x7F) {
      add(i, text[i] == '\0'
                 ? "ptxas refuses a NUL byte: a C string's terminator is not part of the file"
                 : "ptxas refuses any character outside ASCII, even in a comment");
      i = std::min(text.find('\n', i), text.size());
    }
  }
}

class ModuleChecker {
 public:
  ModuleChecker(const Module& module, Dialect dialect, Report& report)
      : module_(module),
        symbols_(module),
        resolver_(symbols_),
        dialect_(dialect),
        report_(report) {}

  void run() {
    std::ranges::copy(symbols_.errors(), std::back_inserter(report_.diagnostics));
    statements(module_.root(), Place::module);
    check_redeclarations(symbols_, report_);
    check_definitions();
    check_memory(module_, symbols_, dialect_, report_);
  }

 private:
  void statements(Node parent, Place place) {
    bool follows_label = false;
    for (const Node node : parent.children()) {
      const std::string_view word = node.first().text();
      if (!follows_label &&
          (word == ".branchtargets" || word == ".calltargets" || word == ".callprototype")) {
        report_.error(node, FindingKind::directive,
                      fmt::format("{} needs a label before it", word));
      }
      report_.attempt([&] { statement(node, place); });
      follows_label = node.kind() == Kind::label;
    }
  }

  void statement(Node node, Place place) {
    switch (node.kind()) {
      case Kind::instruction:
        instruction(InstructionView(node));
        break;
      case Kind::declaration:
        declaration(node, place == Place::module ? Site::module : Site::body);
        break;
      case Kind::directive:
        check_directive(node, place, dialect_, report_);
        directive_names(node);
        break;
      case Kind::function:
        function(FunctionView(node), place);
        break;
      case Kind::block:
        statements(node, place);
        break;
      case Kind::section:
        statements(node.last(), Place::section);
        break;
      case Kind::preprocessor:
        if (needs_preprocessor(node)) {
          report_.error(node, FindingKind::preprocessor,
                        "ptxas has no preprocessor: run cpp on the file first");
        }
        break;
      default:
        break;
    }
  }

  void instruction(const InstructionView& view) {
    Verdict verdict = check_instruction(resolver_.resolve(view), dialect_);
    if (verdict.violation) {
      const std::optional<std::size_t> operand = verdict.violation->operand;
      if (verdict.match) {
        verdict.violation->notes.emplace_back(
            "ptxas tolerates this, but the manual does not allow it");
      }
      report_.add(operand ? view.operands[*operand] : view.node.child(Kind::name),
                  std::move(*verdict.violation),
                  verdict.match ? Severity::warning : Severity::error);
    }
    if (verdict.match && verdict.match->form->op == Op::tcgen05) {
      check_block_group(view.node,
                        verdict.match->first_of(std::array{Mod::cta_group_1, Mod::cta_group_2}));
    }
  }

  void check_block_group(Node node, Mod group) {
    if (group != Mod::none && block_group_ != Mod::none && group != block_group_) {
      report_.error(node, FindingKind::modifier,
                    fmt::format("the function's tcgen05 instructions must agree on {}",
                                spec::modifier(block_group_).text));
    }
    block_group_ = block_group_ == Mod::none ? group : block_group_;
  }

  void declaration(Node node, Site site) {
    check_declaration(node, site, dialect_, report_);
    for (const VariableView& variable : variables(node)) {
      check_initializer_names(variable, resolver_, report_);
      if (variable.opaque_type == "samplerref" &&
          !find_directive(module_.root(), ".target").child("texmode_independent")) {
        report_.error(variable.node, FindingKind::declaration,
                      "a .samplerref needs texmode_independent in .target");
      }
    }
  }

  void directive_names(Node node) {
    const std::string_view name = node.first().text();
    if (name == ".file" && !file_numbers_.insert(evaluate_size(node.first().next())).second) {
      report_.error(node.first().next(), FindingKind::directive,
                    "an earlier .file has this number");
    }
    if (name != ".branchtargets" && name != ".calltargets" && name != ".alias") {
      return;
    }
    const bool wants_labels = name == ".branchtargets";
    for (const Node argument : node.children()) {
      if (argument.kind() == Kind::name &&
          resolver_.require(argument).of !=
              (wants_labels ? Symbol::Class::label : Symbol::Class::function)) {
        report_.error(
            argument, FindingKind::name,
            fmt::format("'{}' is not a {}", argument.text(), wants_labels ? "label" : "function"));
      }
    }
    if (name == ".alias") {
      defined_.insert(node.first().next().text());
    }
  }

  void function(const FunctionView& view, Place place) {
    for (const Node part : view.node.children()) {
      if (part.kind() == Kind::directive) {
        check_directive(part, view.is_kernel ? Place::kernel : Place::function, dialect_, report_);
      } else if (part.kind() == Kind::parameters) {
        for (const Node parameter : items(part)) {
          check_declaration(parameter,
                            view.is_kernel ? Site::kernel_parameter : Site::function_parameter,
                            dialect_, report_);
        }
      }
    }
    report_.attempt([&] { check_function_directives(view, dialect_, report_); });
    check_heading(view, place);
    if (view.body) {
      defined_.insert(view.name);
      resolver_.function = view.node.id();
      block_group_ = Mod::none;
      statements(view.body, Place::body);
    }
  }

  void check_heading(const FunctionView& view, Place place) {
    const Node name = view.node.child(Kind::name);
    if (view.is_kernel) {
      check_parameter_bytes(view, dialect_, report_);
    }
    if (view.is_kernel && !view.results.empty()) {
      report_.error(name, FindingKind::declaration, "a kernel has no result");
    }
    if (view.results.size() > 1 &&
        (view.results[0].space == Space::param || dialect_.version >= Version{3, 0})) {
      report_.error(name, FindingKind::declaration,
                    "a function has at most one result: return an array in .param");
    }
    if (view.body && (place != Place::module || view.linkage == ".extern")) {
      report_.error(name, FindingKind::declaration,
                    "an .extern or nested function cannot have a body");
    }
  }

  void check_definitions() {
    for (const Symbol& symbol : symbols_.symbols()) {
      const bool is_first = symbol.of == Symbol::Class::function && symbol.earlier == nullptr;
      if (is_first && !symbol.declaration.child(".extern") &&
          !defined_.contains(symbol.name.text())) {
        report_.error(symbol.name, FindingKind::name,
                      fmt::format("'{}' is never defined: give it a body, or declare it .extern",
                                  symbol.name.text()));
      }
    }
  }

  const Module& module_;
  SymbolTable symbols_;
  Resolver resolver_;
  Dialect dialect_;
  Report& report_;
  std::set<std::uint64_t> file_numbers_;
  std::set<std::string_view> defined_;
  Mod block_group_ = Mod::none;
};

// One fault, such as a malformed size, may be met by several checks.
std::vector<Diagnostic> in_order(std::vector<Diagnostic> diagnostics) {
  const auto place = [](const Diagnostic& diagnostic) {
    return std::pair(diagnostic.line, diagnostic.column);
  };
  std::ranges::stable_sort(diagnostics, {}, place);
  const auto repeats =
      std::ranges::unique(diagnostics, [&](const Diagnostic& a, const Diagnostic& b) {
        return a.line != 0 && place(a) == place(b) && a.message == b.message;
      });
  diagnostics.erase(repeats.begin(), repeats.end());
  return diagnostics;
}

void check_into(const Module& module, const CheckOptions& options, Report& report) {
  check_encoding(module.tree(), report);
  if (const std::optional<Dialect> dialect = check_header(module, options.target, report)) {
    ModuleChecker(module, *dialect, report).run();
  }
}

}  // namespace

std::vector<Diagnostic> check(const Module& module, const CheckOptions& options) {
  Report report;
  check_into(module, options, report);
  return in_order(std::move(report.diagnostics));
}

std::vector<Diagnostic> check(std::string text, std::string name, const CheckOptions& options) {
  Report report;
  report.attempt([&] {
    check_into(
        parse_statements(std::move(text), std::move(name), Scope::module, &report.diagnostics),
        options, report);
  });
  return in_order(std::move(report.diagnostics));
}

}  // namespace warpsmith::ptx
