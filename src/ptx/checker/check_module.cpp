// Walks a module, and hands each statement to its check.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "ptx/checker/debug_info.hpp"
#include "ptx/checker/function_rules.hpp"
#include "ptx/checker/module_checks.hpp"
#include "ptx/checker/newer_ptx.hpp"
#include "ptx/ir/parser.hpp"
#include "support/encoding.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using spec::Place;

// ptxas rejects NUL and non-ASCII bytes anywhere, even in a comment.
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
        report_(report),
        debug_info_(dialect, report) {}

  void run() {
    std::ranges::copy(symbols_.errors(), std::back_inserter(report_.diagnostics));
    statements(module_.root(), Place::module);
    debug_info_.finish();
    check_declared_names(symbols_, module_, report_);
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
        directive(node, place);
        break;
      case Kind::function:
        function(FunctionView(node), place);
        break;
      case Kind::block:
        statements(node, place);
        break;
      case Kind::section:
        debug_info_.section(node, place);
        break;
      case Kind::preprocessor:
        if (needs_preprocessor(node)) {
          report_.error(node, FindingKind::preprocessor,
                        "ptxas has no preprocessor: run cpp on the file first");
        } else if (node.first().text() == "@@" && dialect_.version >= Version{2, 0}) {
          report_.error(node, FindingKind::version, "@@DWARF was removed in PTX 2.0: use .section");
        }
        break;
      default:
        break;
    }
  }

  void instruction(const InstructionView& view) {
    if (dialect_.is_newer_than_spec() && has_unknown_word(view, symbols_)) {
      report_.unchecked.push_back(view.node);
      require_registers(view);
      return;
    }
    const InstructionFacts facts = resolver_.resolve(view);
    Verdict verdict = check_instruction(facts, dialect_);
    // A new version also combines old modifiers in new ways, as in `ld.volatile.local`.
    if (dialect_.is_newer_than_spec() && verdict.violation &&
        verdict.violation->kind == FindingKind::modifier) {
      report_.unchecked.push_back(view.node);
    } else if (verdict.violation) {
      const std::optional<std::size_t> operand = verdict.violation->operand;
      if (verdict.match) {
        verdict.violation->notes.emplace_back(
            "ptxas tolerates this, but the manual does not allow it");
      }
      report_.add(operand ? view.operands[*operand] : view.node.child(Kind::name),
                  std::move(*verdict.violation),
                  verdict.match ? Severity::warning : Severity::error);
    }
    if (facts.op == Op::trace) {
      debug_info_.trace_mark(view.node);
    }
    if (verdict.match && function_rules_) {
      function_rules_->check(view.node, facts, *verdict.match, dialect_);
    }
  }

  void require_registers(const InstructionView& view) {
    for (const Node operand : view.operands) {
      walk(operand, [&](Node node) {
        if (is_spelled_like_register(node)) {
          resolver_.require(node);
        }
      });
    }
  }

  void declaration(Node node, Site site) {
    check_declaration(node, site, dialect_, report_);
    for (const VariableView& variable : variables(node)) {
      check_initializer_names(variable, resolver_, report_);
      check_sampler(variable);
    }
  }

  void check_sampler(const VariableView& variable) {
    if (variable.opaque_type == "samplerref" &&
        !find_directive(module_.root(), ".target").child("texmode_independent")) {
      report_.error(variable.node, FindingKind::declaration,
                    "a .samplerref needs texmode_independent in .target");
    }
  }

  void directive(Node node, Place place) {
    const std::string_view name = node.first().text();
    if (name == ".loc" && place == Place::body) {
      debug_info_.location(node);
      return;
    }
    const std::size_t findings = report_.diagnostics.size();
    check_directive(node, place, dialect_, report_);
    if (report_.diagnostics.size() != findings) {
      return;
    }
    if (name == ".file") {
      debug_info_.file(node);
    } else if (name == ".target" && place == Place::body) {
      dialect_ = apply_target(node, dialect_, report_);
    } else if (name == ".branchtargets") {
      require_names(node, Symbol::Class::label, "label");
    } else if (name == ".calltargets") {
      require_names(node, Symbol::Class::function, "function");
    } else if (name == ".alias") {
      require_names(node, Symbol::Class::function, "function");
      aliases_.push_back(node);
    }
  }

  void require_names(Node directive, Symbol::Class wanted, std::string_view noun) {
    for (const Node argument : directive.children()) {
      const Symbol::Class of =
          argument.kind() == Kind::name ? resolver_.require(argument).of : wanted;
      // ptxas takes the label of a list of branch targets for a label in the code.
      if (of != wanted && (wanted != Symbol::Class::label || of != Symbol::Class::branch_targets)) {
        refuse(argument, FindingKind::name, fmt::format("'{}' is not a {}", argument.text(), noun));
      }
    }
  }

  void function(const FunctionView& view, Place place) {
    check_prototype(view, place, dialect_, report_);
    for (const VariableView& parameter : view.parameters) {
      check_sampler(parameter);
    }
    if (view.body) {
      defined_.insert(view.name);
      resolver_.function = view.node.id();
      function_rules_.emplace(view, report_);
      statements(view.body, Place::body);
    }
  }

  void check_alias(Node directive) {
    const Node name = directive.first().next();
    const FunctionView alias(resolver_.require(name).declaration);
    const FunctionView original(resolver_.require(name.next().next()).declaration);
    const auto refuse_if = [&](bool is_wrong, const char* message) {
      if (is_wrong) {
        refuse(name, FindingKind::name, message);
      }
    };
    const bool has_original = defined_.contains(original.name);
    refuse_if(!defined_.insert(alias.name).second, "this function already has a body or an .alias");
    refuse_if(alias.is_kernel || original.is_kernel, "a kernel cannot be part of an .alias");
    refuse_if(!has_original || original.linkage == ".weak",
              "an .alias must name a function that has a body and is not .weak");
    refuse_if(prototype_of(alias) != prototype_of(original),
              "an .alias must have the same parameters as its function");
  }

  void check_definitions() {
    for (const Node alias : aliases_) {
      report_.attempt([&] { check_alias(alias); });
    }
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
  DebugInfoCheck debug_info_;
  std::set<std::string_view> defined_;
  std::vector<Node> aliases_;
  std::optional<FunctionRules> function_rules_;
};

// Also removes duplicates, because several checks can hit one fault, such as a malformed size.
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

void name_functions(const Module& module, std::vector<Diagnostic>& diagnostics) {
  if (diagnostics.empty()) {
    return;
  }
  const auto place_of = [](const Diagnostic& diagnostic) {
    return std::pair(diagnostic.line, diagnostic.column);
  };
  // Each top-level statement extends to the start of the next.
  std::map<std::pair<int, int>, std::string_view> names;
  for (const Node node : module.root().children()) {
    names[place_of(node.diagnose({}, ""))] =
        node.kind() == Kind::function ? node.child(Kind::name).text() : "";
  }
  for (Diagnostic& diagnostic : diagnostics) {
    if (const auto after = names.upper_bound(place_of(diagnostic)); after != names.begin()) {
      diagnostic.kernel = std::prev(after)->second;
    }
  }
}

void check_into(const Module& module, const CheckOptions& options, Report& report) {
  check_encoding(module.tree(), report);
  if (const std::optional<Dialect> dialect = check_header(module, options.target, report)) {
    ModuleChecker(module, *dialect, report).run();
    if (dialect->is_newer_than_spec()) {
      warn_of_newer_version(module, *dialect, report);
    }
  }
  name_functions(module, report.diagnostics);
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
