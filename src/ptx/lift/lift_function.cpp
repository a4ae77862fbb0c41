// Lifts a function's prototype, declarations and statements to builder calls.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "ptx/lift/lifting.hpp"
#include "ptx/lift/structure.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Form = Step::Form;

constexpr int max_scope_depth = 64;  // C++ compilers stop at 256 brackets.
constexpr std::uint64_t max_range = std::uint64_t{1} << 20U;

// Returns the space and the alignment that follow `.ptr`, as C++ arguments.
std::string pointer_arguments(Node declaration) {
  Space space = Space::generic;
  std::uint64_t alignment = 0;
  for (Node word = declaration.child(".ptr").next(); word.is_token(); word = word.next()) {
    space = word.kind() == Kind::word ? space_named(word.text().substr(1)).value_or(space) : space;
    alignment = word.kind() == Kind::integer ? evaluate_size(word) : alignment;
  }
  return fmt::format("{}, {}", lift_space(space), alignment);
}

class FunctionLifter {
 public:
  FunctionLifter(const FunctionView& function, Lifting& lifting, CppWriter& out)
      : function_(function),
        lifting_(lifting),
        out_(out),
        label_uses_(count_label_uses(function.body, lifting.symbols)) {}

  void run() {
    const std::size_t outer_names = lifting_.identifiers.count();
    directives();
    for (const VariableView& result : function_.results) {
      formal(result, "result");
    }
    for (const VariableView& parameter : function_.parameters) {
      formal(parameter, "param");
    }
    block(function_.body, 0);
    lifting_.identifiers.release_to(outer_names);
  }

 private:
  const Symbol& symbol_of(Node name) const { return *lifting_.symbols.find(name); }

  // Drops the prefixes that compilers add: the function's name on a parameter, and `$L__` on a
  // label.
  std::string claim(const Symbol& symbol) {
    std::string_view name = symbol.name.text();
    if (name.size() > function_.name.size() + 1 && name[function_.name.size()] == '_') {
      remove_prefix(name, function_.name);
    }
    if (!remove_prefix(name, "$L__")) {
      remove_prefix(name, "$L_");
    }
    return lifting_.identifiers.claim(short_name(name));
  }

  // Assigns the handle to a C++ variable only if something uses it.
  void define(const Symbol& symbol, std::string_view type, const std::string& name,
              std::string_view call) {
    lifting_.bind(symbol, name);
    out_.line(function_.body && (lifting_.is_used(symbol) || is_kept(symbol))
                  ? fmt::format("const {} {} = k.{};", type, name, call)
                  : fmt::format("k.{};", call));
  }

  void directives() {
    std::vector<std::string> calls;
    for (const Node node : function_.node.children()) {
      if (node.kind() != Kind::directive || is_debug_information(node)) {
        continue;
      }
      const std::string_view name = node.first().text().substr(1);
      if (name == "pragma" ||
          find_directive(function_.node, node.first().text()).id() != node.id()) {
        cannot_lift(
            node, "a pragma or a repeated directive between a function's parameters and its body");
      }
      std::vector<std::string> numbers;
      for (Node argument = node.first().next(); argument; argument = argument.next().next()) {
        numbers.push_back(std::to_string(evaluate_size(argument)));
      }
      calls.push_back(directive_call(name, join(numbers, ", ")));
    }
    // The builder requires `.blocksareclusters` to follow the directives that it depends on.
    std::ranges::stable_partition(calls, [](const std::string& call) {
      return call.find("blocksareclusters") == std::string::npos;
    });
    std::ranges::for_each(calls, [&](const std::string& call) { out_.line(call); });
  }

  static std::string directive_call(std::string_view name, const std::string& numbers) {
    if (name == "maxntid" || name == "reqntid" || name == "reqnctapercluster") {
      return fmt::format("k.{}({{{}}});", name, numbers);
    }
    if (name == "minnctapersm" || name == "maxnreg") {
      return fmt::format("k.{}({});", name, numbers);
    }
    return fmt::format("k.directive(\"{}\"{});", name,
                       numbers.empty() ? "" : ", {" + numbers + "}");
  }

  void formal(const VariableView& variable, std::string_view role) {
    const Symbol& symbol = symbol_of(variable.node.first());
    const std::string name = claim(symbol);
    const std::string_view type = to_string(variable.type.value_or(b64));
    const bool is_scalar =
        variable.type && variable.dimensions.empty() && variable.vector_width == 1;
    const int bytes = size_of(variable.type.value_or(b64));
    if (variable.is_register) {
      if (!is_scalar || bytes < 4) {
        cannot_lift(variable.node, "a vector or a narrow register as a parameter");
      }
      define(symbol, "Reg", name, fmt::format("reg_{}({}, \"{}\")", role, type, name));
    } else if (symbol.declaration.child(".ptr") && bytes == 8) {
      define(symbol, "Variable", name,
             fmt::format("pointer_param({}, \"{}\")", pointer_arguments(symbol.declaration), name));
    } else if (is_scalar && role == "param" && std::cmp_equal(variable.alignment, bytes)) {
      define(symbol, "Variable", name, fmt::format("param({}, \"{}\")", type, name));
    } else {
      define(symbol, "Variable", name,
             fmt::format("{}({})", role,
                         lift_declaration(variable, symbol.declaration, name, lifting_)));
    }
  }

  void declare(const VariableView& variable, Node declaration) {
    const Symbol& symbol = symbol_of(variable.node.first());
    if (variable.is_register && !lifting_.is_used(symbol)) {
      return;
    }
    const std::string name = claim(symbol);
    const std::string_view type = to_string(variable.type.value_or(b64));
    if (!variable.is_register) {
      // The linker sees the names of all other variables, so those must not change.
      const bool is_private = variable.space == Space::param || variable.space == Space::local ||
                              variable.name.starts_with('%');
      define(symbol, "Variable", name,
             fmt::format("variable({}, {})", lift_space(variable.space),
                         lift_declaration(variable, declaration, is_private ? name : variable.name,
                                          lifting_)));
    } else if (variable.range) {
      if (variable.vector_width > 1 || lifting_.extent(symbol) > max_range) {
        cannot_lift(variable.node, "a range of vectors, or of over a million registers");
      }
      define(symbol, "Regs", name,
             fmt::format("regs({}, {}, \"{}\")", type, lifting_.extent(symbol), name));
    } else if (variable.vector_width > 1) {
      define(symbol, "Regs", name,
             fmt::format("vector_reg({}, {}, \"{}\")", type, variable.vector_width, name));
    } else {
      define(symbol, "Reg", name, fmt::format("reg({}, \"{}\")", type, name));
    }
  }

  bool is_kept(const Symbol& label) const {
    const auto found = label_uses_.find(&label);
    return found != label_uses_.end() && found->second > 0;
  }

  void block(Node node, int depth) {
    const std::size_t outer_names = lifting_.identifiers.count();
    const std::vector<Step> raised = raise_control_flow(node, lifting_.symbols, label_uses_);
    for (const Node child : node.children()) {
      if (child.kind() == Kind::declaration) {
        comments(child);
        std::ranges::for_each(variables(child),
                              [&](const VariableView& variable) { declare(variable, child); });
      } else if (child.kind() == Kind::label && is_kept(symbol_of(child.first()))) {
        const std::string name = claim(symbol_of(child.first()));
        define(symbol_of(child.first()), "Label", name, fmt::format("label(\"{}\")", name));
      }
    }
    if (depth == 0 && !raised.empty()) {
      out_.blank_line();
    }
    steps(raised, depth);
    lifting_.identifiers.release_to(outer_names);
  }

  // Copies the comments that have their own line, except a compiler's markers around inline
  // assembly.
  void comments(Node statement) {
    const std::vector<std::string_view> lines = split(statement.first_token().trivia(), '\n');
    for (std::size_t i = 1; i < lines.size(); ++i) {
      std::string_view text = trim(lines[i]);
      if (remove_prefix(text, "//") && !text.ends_with(" inline asm")) {
        out_.comment(text);
      }
    }
  }

  // The condition under which a guarded statement runs, or the opposite.
  std::string condition(Node statement, bool is_opposite) const {
    const InstructionView view(statement);
    return (view.guard_is_negated != is_opposite ? "!" : "") + lifting_.name(view.guard);
  }

  void steps(const std::vector<Step>& list, int depth) {
    for (const Step& step : list) {
      if (step.form == Form::statement) {
        statement(step.node, depth);
      } else if (step.form == Form::break_if) {
        out_.line(fmt::format("k.break_if({});", condition(step.node, false)));
      } else if (step.form == Form::do_while) {
        out_.open("k.do_while([&] {");
        steps(step.body, depth);
        out_.close(fmt::format("}}, {});", condition(step.node, false)));
      } else {
        out_.open(fmt::format("k.{}({}, [&] {{", step.form == Form::while_loop ? "while_" : "if_",
                              condition(step.node, true)));
        steps(step.body, depth);
        if (step.form == Form::if_else) {
          out_.reopen("}, [&] {");
          steps(step.otherwise, depth);
        }
        out_.close("});");
      }
    }
  }

  void statement(Node node, int depth) {
    comments(node);
    const std::string_view word = node.first().text();
    if (node.kind() == Kind::instruction) {
      const InstructionView view(node);
      out_.line(fmt::format("k{} << {};", view.guard ? ".when(" + condition(node, false) + ")" : "",
                            lift_instruction(view, lifting_)));
    } else if (node.kind() == Kind::label) {
      label(symbol_of(node.first()));
    } else if (node.kind() == Kind::block && depth < max_scope_depth) {
      out_.open("k.scope([&] {");
      block(node, depth + 1);
      out_.close("});");
    } else if (word == ".pragma") {
      std::ranges::for_each(lift_pragmas(node), [&](const std::string& text) {
        out_.line(fmt::format("k.pragma({});", text));
      });
    } else if (word != ".branchtargets" && word != ".calltargets" && word != ".callprototype") {
      cannot_lift(node, node.kind() == Kind::block ? "scopes nested this deep"
                                                   : "this statement inside a function");
    }
  }

  void label(const Symbol& symbol) {
    if (symbol.of == Symbol::Class::label) {
      if (is_kept(symbol)) {
        out_.line(fmt::format("k.bind({});", lifting_.handle(symbol)));
      }
      return;
    }
    const std::string name = claim(symbol);
    if (symbol.of == Symbol::Class::prototype) {
      prototype(symbol, name);
      return;
    }
    std::vector<std::string> targets;
    for (Node item = symbol.declaration.first().next(); item; item = item.next().next()) {
      if (item.kind() != Kind::name) {
        cannot_lift(item, "a range of labels");
      }
      targets.push_back(lifting_.name(item));
    }
    const bool is_of_labels = symbol.of == Symbol::Class::branch_targets;
    define(
        symbol, "Label", name,
        fmt::format("{}_targets({{{}}})", is_of_labels ? "branch" : "call", join(targets, ", ")));
  }

  void prototype(const Symbol& symbol, const std::string& name) {
    lifting_.bind(symbol, name);
    const FunctionView view(symbol.declaration);
    const bool is_empty =
        view.results.empty() && view.parameters.empty() && !view.node.child(Kind::directive);
    out_.open(fmt::format("{}k.prototype([](ptx::Builder&{}) {{",
                          lifting_.is_used(symbol) ? "const Label " + name + " = " : "",
                          is_empty ? "" : " k"));
    lift_function(view, lifting_, out_);
    out_.close("});");
  }

  const FunctionView& function_;
  Lifting& lifting_;
  CppWriter& out_;
  LabelUses label_uses_;
};

}  // namespace

void lift_function(const FunctionView& function, Lifting& lifting, CppWriter& out) {
  FunctionLifter(function, lifting, out).run();
}

}  // namespace warpsmith::ptx
