// The qualifiers and the shapes of variables.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/words.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

bool is_opaque_word(std::string_view word) {
  return word == ".texref" || word == ".samplerref" || word == ".surfref";
}

bool is_type_word(std::string_view word) {
  const std::optional<Type> type = type_named(word.substr(1));
  return (type && *type < e4m3 && type != bf16 && type != bf16x2) || is_opaque_word(word);
}

bool is_pointee_space(std::string_view word) {
  return word == ".global" || word == ".shared" || word == ".const" || word == ".local";
}

bool is_space_word(std::string_view word) {
  return is_pointee_space(word) || word == ".reg" || word == ".param" || word == ".tex";
}

bool is_vector_word(std::string_view word) {
  return word == ".v2" || word == ".v4";
}

Node first_unknown_qualifier(Node declaration) {
  Node part = declaration.first();
  for (; part; part = part.next()) {
    const std::string_view word = part.text();
    if (part.kind() == Kind::word && !is_linkage(word) && !is_space_word(word) &&
        !is_type_word(word) && !is_vector_word(word) && word != ".align" && word != ".ptr") {
      break;
    }
  }
  return part;
}

Violation unknown_qualifier(std::string_view word) {
  if (word.starts_with(".bf16")) {
    return {FindingKind::declaration,
            fmt::format("{} cannot be used in a declaration: use .b16, or .b32 for a pair", word)};
  }
  std::vector<std::string> known = {".reg", ".align", ".v2", ".v4", ".texref", ".surfref"};
  for (int type = 0; type < type_count; ++type) {
    known.push_back(fmt::format(".{}", to_string(static_cast<Type>(type))));
  }
  return {FindingKind::declaration,
          fmt::format("'{}' is not a type or a state space{}", word, suggestion(word, known))};
}

// These check the qualifiers from `part` on, and return the node that follows them.
Node past_alignment(Node part) {
  if (part.text() != ".align") {
    return part;
  }
  require_in_declaration(std::has_single_bit(plain_integer(part.next())), part.next(),
                         "an alignment must be a power of two");
  return part.next().next();
}

// The state space, alignments and attributes come in any order.
Node past_storage(Node declaration, Node part, Dialect dialect, Report& report) {
  bool has_space = false;
  while (true) {
    if (part.kind() == Kind::attribute) {
      require_in_declaration(static_cast<bool>(declaration.child(".global")), part,
                             "only a .global variable can have an attribute");
      check_attribute(part, dialect, report);
    } else if (is_space_word(part.text())) {
      require_in_declaration(!std::exchange(has_space, true), part,
                             "a declaration can have only one state space");
    } else if (part.kind() == Kind::address) {
      require_in_declaration(dialect.version < Version{2, 2}, part,
                             "constant banks were removed in PTX 2.2");
    } else if (part.text() == ".align") {
      part = past_alignment(part);
      continue;
    } else {
      break;
    }
    part = part.next();
  }
  require_in_declaration(has_space, declaration,
                         "this declaration must begin with a state space, such as .reg or .global");
  return part;
}

// `.ptr .global .align 4` describes what a kernel's parameter points to.
Node past_pointee(Node part) {
  if (part.text() == ".ptr") {
    part = part.next();
    part = is_pointee_space(part.text()) || is_opaque_word(part.text()) ? part.next() : part;
  }
  part = past_alignment(part);
  require_in_declaration(
      part.kind() == Kind::declarator, part,
      "after its type, a parameter can have only .ptr, then .global, .shared, .const or .local, "
      "then .align");
  return part;
}

void check_qualifiers(Node declaration, Site site, Dialect dialect, Report& report) {
  Node part = declaration.first();
  part = past_storage(declaration, is_linkage(part.text()) ? part.next() : part, dialect, report);
  part = is_vector_word(part.text()) ? part.next() : part;
  require_in_declaration(part.kind() != Kind::declarator, declaration,
                         "this declaration lacks a type, such as .b32");
  require_in_declaration(part.kind() == Kind::word && is_type_word(part.text()), part,
                         "expected a type here, such as .b32");
  part = site == Site::kernel_parameter ? past_pointee(part.next()) : part.next();
  require_in_declaration(part.text() != ".ptr", part, "only a kernel's parameter can have .ptr");
  require_in_declaration(part.kind() == Kind::declarator || part.text() == ";", part,
                         "the type must be the last word before the name");
  require_in_declaration(!declaration.child(".tex") || dialect.version < Version{1, 5}, declaration,
                         ".tex was removed in PTX 1.5: use .global .texref");
}

void check_qualifier_gates(Node parent, Dialect dialect, Report& report) {
  for (const Node word : parent.children()) {
    const spec::Directive* gated =
        word.kind() == Kind::word ? spec::find_directive(word.text()) : nullptr;
    if (gated != nullptr && overlap(gated->places, spec::Place::declaration)) {
      report.require(word, gated->gate, word.text(), dialect);
    }
  }
}

bool is_function_parameter(Site site) {
  return site == Site::function_parameter || site == Site::prototype_parameter;
}

void check_site(const VariableView& variable, Site site, Dialect dialect) {
  const Node node = variable.node;
  const bool is_param = variable.space == Space::param;
  require_in_declaration(site == Site::module || variable.linkage.empty(), node,
                         "only a module-scope variable can have linkage");
  require_in_declaration(site != Site::kernel_parameter || is_param, node,
                         "a kernel's parameter must be in .param");
  require_in_declaration(!is_function_parameter(site) || is_param || variable.is_register, node,
                         "a function's parameter must be in .param or .reg");
  if (site == Site::module) {
    const bool is_private = variable.is_register || variable.space == Space::local;
    require_in_declaration(!is_param && (!is_private || dialect.version < Version{3, 0}), node,
                           "a module-scope variable must be in .global, .const or .shared");
    require_in_declaration(variable.linkage != ".common" || variable.space == Space::global, node,
                           "a .common variable must be in .global");
  }
  if (!variable.opaque_type.empty() && site != Site::prototype_parameter) {
    const bool is_passed = site == Site::kernel_parameter ||
                           (site == Site::function_parameter && !variable.dimensions.empty());
    require_in_declaration(
        is_passed || (site == Site::module && variable.space == Space::global), node,
        "a texture, a sampler or a surface must be a kernel's parameter, or in .global outside "
        "a function");
  }
}

void check_declarator(const VariableView& variable) {
  for (Node part = variable.node.first(); part && part.text() != "="; part = part.next()) {
    if (part.text() == "<") {
      plain_integer(part.next());
    } else if (part.text() == "[" && part.next().text() != "]") {
      require_in_declaration(part.next().is_token(), part.next(),
                             "an array's size must be one integer, not an expression");
    }
  }
  require_in_declaration(!variable.range || (variable.dimensions.empty() && !variable.initializer),
                         variable.node, "a range of names cannot have a size or an initializer");
}

// ptxas applies these only where it allocates the variable, which a prototype does not.
void check_storage(const VariableView& variable, Site site) {
  const Node node = variable.node;
  require_in_declaration(variable.type != pred || variable.is_register, node,
                         "a predicate must be a scalar register");
  require_in_declaration(!variable.is_register || variable.dimensions.empty(), node,
                         "a register cannot be an array: write name<N> for a range");
  if (variable.space != Space::param) {
    return;
  }
  require_in_declaration(site == Site::kernel_parameter || variable.alignment <= 128, node,
                         "the alignment of a function's parameter can be at most 128");
  if (variable.dimensions.empty()) {
    require_in_declaration(variable.type != f16x2, node, "a parameter cannot be .f16x2: use .b32");
    require_in_declaration(variable.vector_width == 1, node,
                           "a parameter cannot be a vector: use an array");
  }
}

void check_shape(const VariableView& variable, Site site, Dialect dialect, Report& report) {
  const Node node = variable.node;
  if (variable.vector_width > 1) {
    require_in_declaration(variable.type != pred, node, "a predicate must be a scalar register");
    require_in_declaration(variable.type.has_value(), node,
                           "a texture, a sampler or a surface cannot be a vector");
    require_in_declaration(size_of(variable.type.value_or(b8)) * variable.vector_width <= 16, node,
                           "a vector holds at most 128 bits");
  }
  if (variable.dimensions.empty()) {
    return;
  }
  require_in_declaration(!contains(std::span(variable.dimensions).subspan(1), 0U), node,
                         "only the first size of an array may be left out");
  if (variable.bytes() == 0 && is_function_parameter(site)) {
    report.require(node, spec::since({6, 0}), "an array parameter with no size", dialect);
  } else {
    require_in_declaration(
        variable.bytes() != 0 || variable.linkage == ".extern" || variable.initializer, node,
        "this array needs a size, an initializer or .extern");
  }
}

}  // namespace

void check_attribute(Node attribute, Dialect dialect, Report& report) {
  for (Node word = attribute.first().next(); word; word = word.next()) {
    if (word.kind() != Kind::word) {
      continue;
    }
    const bool has_list = word.next().kind() != Kind::punctuation;
    if (word.text() == ".unified") {
      const std::vector<Node> halves = items(word.next());
      const auto is_literal = [](Node half) {
        return half.kind() == Kind::integer || half.text() == "WARP_SZ";
      };
      require_in_declaration(word.next().kind() == Kind::list && halves.size() == 2 &&
                                 std::ranges::all_of(halves, is_literal),
                             word, ".unified needs two integers, as in .unified(1, 2)");
    } else if (word.text() != ".managed" || has_list) {
      report.unknown(word, {FindingKind::declaration, "an attribute must be .managed or .unified"},
                     dialect);
    }
  }
  check_qualifier_gates(attribute, dialect, report);
}

void check_declaration(Node declaration, Site site, Dialect dialect, Report& report) {
  if (const Node word = first_unknown_qualifier(declaration)) {
    report.unknown(word, unknown_qualifier(word.text()), dialect);
    return;
  }
  report.attempt([&] {
    check_qualifiers(declaration, site, dialect, report);
    check_qualifier_gates(declaration, dialect, report);
    if (!declaration.child(Kind::declarator)) {
      report.warning(declaration, FindingKind::declaration, "this declaration has no name");
    }
    for (const VariableView& variable : variables(declaration)) {
      check_declarator(variable);
      check_site(variable, site, dialect);
      if (site != Site::prototype_parameter) {
        check_storage(variable, site);
      }
      check_shape(variable, site, dialect, report);
      if (variable.initializer) {
        check_initializer(variable, dialect, report);
      }
    }
  });
}

}  // namespace warpsmith::ptx
