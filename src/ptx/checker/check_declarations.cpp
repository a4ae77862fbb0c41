// Variables, their initializers, and names that are declared twice.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

[[noreturn]] void fail(Node node, std::string message) {
  throw Error(node.diagnose(FindingKind::declaration, std::move(message)));
}

void require(bool condition, Node node, std::string_view message) {
  if (!condition) {
    fail(node, std::string(message));
  }
}

bool is_type_word(std::string_view word) {
  const std::optional<Type> type = type_named(word);
  return (type && type != bf16 && type != bf16x2) || word == "texref" || word == "samplerref" ||
         word == "surfref";
}

[[noreturn]] void fail_qualifier(Node word) {
  if (word.text().starts_with(".bf16")) {
    fail(word, fmt::format("{} cannot be used in a declaration: use .b16, or .b32 for a pair",
                           word.text()));
  }
  std::vector<std::string> known = {".reg", ".align", ".v2", ".v4", ".texref", ".surfref"};
  for (int type = 0; type < type_count; ++type) {
    known.push_back(fmt::format(".{}", to_string(static_cast<Type>(type))));
  }
  fail(word, fmt::format("'{}' is not a type or a state space{}", word.text(),
                         suggestion(word.text(), known)));
}

// The type must come last, except that a pointer parameter's `.ptr` qualifiers follow it.
void check_qualifiers(Node declaration) {
  bool has_type = false;
  bool has_space = false;
  bool describes_pointee = false;
  for (const Node part : declaration.children()) {
    if (part.kind() == Kind::attribute) {
      require(part.child(".managed") || part.child(".unified"), part,
              "an attribute must be .managed or .unified");
      require(static_cast<bool>(declaration.child(".global")), part,
              "only a .global variable can have an attribute");
    }
    if (part.kind() != Kind::word || is_linkage(part.text())) {
      continue;
    }
    const std::string_view word = part.text().substr(1);
    const bool is_space = space_named(word) || word == "reg" || word == "tex";
    if (!is_space && !is_type_word(word) && word != "align" && word != "ptr" && word != "v2" &&
        word != "v4") {
      fail_qualifier(part);
    }
    describes_pointee |= word == "ptr";
    require(!has_type || describes_pointee, part, "the type must be the last word before the name");
    require(!is_space || !has_space || describes_pointee, part,
            "a declaration can have only one state space");
    require(word != "align" || std::has_single_bit(evaluate_size(part.next())), part.next(),
            "an alignment must be a power of two");
    has_type |= is_type_word(word);
    has_space |= is_space;
  }
  require(has_space, declaration, "this declaration lacks a state space, such as .reg or .global");
  require(has_type, declaration, "this declaration lacks a type, such as .b32");
}

void check_site(const VariableView& variable, Site site, Dialect dialect) {
  const Node node = variable.node;
  const bool is_param = variable.space == Space::param;
  require(site == Site::module || variable.linkage.empty(), node,
          "only a module-scope variable can have linkage");
  require(site != Site::kernel_parameter || is_param, node,
          "a kernel's parameter must be in .param");
  require(site != Site::function_parameter || is_param || variable.is_register, node,
          "a function's parameter must be in .param or .reg");
  if (site == Site::module) {
    const bool is_private = variable.is_register || variable.space == Space::local;
    require(!is_param && (!is_private || dialect.version < Version{3, 0}), node,
            "a module-scope variable must be in .global, .const or .shared");
    require(variable.linkage != ".common" || variable.space == Space::global, node,
            "a .common variable must be in .global");
  }
  require(variable.opaque_type.empty() || variable.space == Space::global || is_param, node,
          "a texture, a sampler or a surface must be in .global");
}

void check_shape(const VariableView& variable, Site site) {
  const Node node = variable.node;
  if (variable.type == pred) {
    require(variable.is_register && variable.vector_width == 1, node,
            "a predicate must be a scalar register");
  }
  require(variable.type != f16x2 || variable.space != Space::param || !variable.dimensions.empty(),
          node, "a parameter cannot be .f16x2: use .b32");
  require(variable.vector_width == 1 ||
              size_of(variable.type.value_or(b8)) * variable.vector_width <= 16,
          node, "a vector holds at most 128 bits");
  if (variable.dimensions.empty()) {
    return;
  }
  require(!variable.is_register, node, "a register cannot be an array: write name<N> for a range");
  require(!contains(std::span(variable.dimensions).subspan(1), 0U), node,
          "only the first size of an array may be left out");
  const bool may_lack_size =
      variable.linkage == ".extern" || variable.initializer || site == Site::function_parameter;
  require(variable.bytes() != 0 || may_lack_size, node,
          "this array needs a size, an initializer or .extern");
}

void check_initial_value(Node value, Type type) {
  require(value.kind() != Kind::vector, value, "expected one value here, not a list");
  if (const std::optional<Constant> constant = evaluate(value)) {
    require(constant->is_integer() ? !is_float(type) : !is_integer(type), value,
            fmt::format("a {} variable cannot be initialized with {}", to_string(type),
                        constant->is_integer() ? "an integer: write 1.0 for 1" : "a float"));
    return;
  }
  const bool is_byte_of_address = value.first().kind() == Kind::integer;  // `0xFF(name)`
  require(is_byte_of_address || (is_integer_or_bits(type) && size_of(type) >= 4), value,
          "an address needs a 32- or 64-bit integer");
}

void check_initial_values(Node value, std::span<const std::uint64_t> sizes,
                          const VariableView& variable) {
  if (sizes.empty()) {
    check_initial_value(value, *variable.type);
    return;
  }
  require(value.kind() == Kind::vector, value, "expected a list in braces here");
  const std::vector<Node> elements = items(value);
  const bool is_vector = sizes.size() == 1 && variable.vector_width > 1;
  if ((sizes[0] != 0 && elements.size() > sizes[0]) || (is_vector && elements.size() != sizes[0])) {
    fail(value, fmt::format("this list has {}, but the declared size is {}",
                            count_of(elements.size(), "value"), sizes[0]));
  }
  for (const Node element : elements) {
    check_initial_values(element, sizes.subspan(1), variable);
  }
}

void check_initializer(const VariableView& variable) {
  const Node value = variable.initializer;
  require(variable.space == Space::global || variable.space == Space::constant, value,
          "only a .global or .const variable can have an initializer");
  require(variable.linkage != ".extern", value, "an .extern variable cannot have an initializer");
  require(variable.type != f16 && variable.type != f16x2, value,
          "an .f16 variable cannot have an initializer: declare it .b16");
  require(!value.next(), value.next(), "an initializer must be one constant, or a list in braces");
  if (variable.type) {
    std::vector<std::uint64_t> sizes = variable.dimensions;
    if (variable.vector_width > 1) {
      sizes.push_back(static_cast<std::uint64_t>(variable.vector_width));
    }
    check_initial_values(value, sizes, variable);
  }
}

std::string_view linkage_of(const Symbol& symbol) {
  return symbol.variable ? symbol.variable->linkage : FunctionView(symbol.declaration).linkage;
}

// Returns why the later declaration conflicts with the earlier one, or "" if it does not.
std::string_view clash(const Symbol& earlier, const Symbol& later) {
  constexpr std::string_view twice = "is already declared";
  if (earlier.of != later.of || (!later.variable && later.of != Symbol::Class::function)) {
    return twice;
  }
  const std::string_view before = linkage_of(earlier);
  const std::string_view now = linkage_of(later);
  if (later.variable) {
    if (before != ".extern" && now != ".extern") {
      return twice;
    }
    const bool is_alike = earlier.variable->type == later.variable->type &&
                          earlier.variable->space == later.variable->space;
    return is_alike && !before.empty() && !now.empty()
               ? ""
               : "is declared with a different type or linkage";
  }
  if (earlier.declaration.child(Kind::block)) {
    return "is already defined";
  }
  if (prototype_of(FunctionView(earlier.declaration)) !=
      prototype_of(FunctionView(later.declaration))) {
    return "is declared with different parameters";
  }
  return before.empty() && !now.empty() ? "is declared with a different linkage" : "";
}

}  // namespace

void check_declaration(Node declaration, Site site, Dialect dialect, Report& report) {
  report.attempt([&] {
    check_qualifiers(declaration);
    require(!declaration.child(".tex") || dialect.version < Version{1, 5}, declaration,
            ".tex was removed in PTX 1.5: use .global .texref");
    for (const VariableView& variable : variables(declaration)) {
      check_site(variable, site, dialect);
      check_shape(variable, site);
      if (variable.initializer) {
        check_initializer(variable);
      }
      check_variable_features(variable, site, dialect, report);
    }
    if (const Node attribute = declaration.child(Kind::attribute)) {
      check_attribute_features(attribute, dialect, report);
    }
    for (const Node word : declaration.children()) {
      const spec::Directive* gated =
          word.kind() == Kind::word ? spec::find_directive(word.text()) : nullptr;
      if (gated != nullptr && overlap(gated->places, spec::Place::declaration)) {
        report.require(word, gated->gate, word.text(), dialect);
      }
    }
  });
}

void check_initializer_names(const VariableView& variable, Resolver& resolver, Report& report) {
  if (!variable.type || variable.is_register) {  // The fields of a texture are not symbols.
    return;
  }
  walk(variable.initializer, [&](Node node) {
    if (node.kind() != Kind::name || node.text() == "WARP_SZ" ||
        (node.text() == "generic" && node.next().kind() == Kind::list)) {
      return;
    }
    report.attempt([&] {
      const Symbol& symbol = resolver.require(node);
      const Space space = symbol.variable ? symbol.variable->space : Space::generic;
      require(symbol.of == Symbol::Class::function || space == Space::global ||
                  space == Space::constant,
              node,
              "an initializer can take the address only of a function, or of a .global or .const "
              "variable");
    });
  });
}

void check_redeclarations(const SymbolTable& symbols, Report& report) {
  for (const Symbol& symbol : symbols.symbols()) {
    if (symbol.earlier == nullptr || symbol.name.text() == "_") {
      continue;
    }
    report.attempt([&] {
      const std::string_view fault = clash(*symbol.earlier, symbol);
      if (!fault.empty()) {
        report.error(symbol.name, FindingKind::name,
                     fmt::format("'{}' {} on line {}", symbol.name.text(), fault,
                                 symbol.earlier->name.diagnose({}, "").line));
      }
    });
  }
}

}  // namespace warpsmith::ptx
