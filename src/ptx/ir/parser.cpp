// Parses statements. The grammar knows the directives, but not the opcodes.
#include "ptx/ir/parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "ptx/ir/token_stream.hpp"
#include "ptx/ir/words.hpp"
#include "support/encoding.hpp"
#include "support/host/file_updates.hpp"
#include "support/host/memory_limits.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

template <std::size_t N>
bool is_among(std::string_view word, const std::array<std::string_view, N>& words) {
  return std::ranges::find(words, word) != words.end();
}

bool opens_function(std::string_view word) {
  return is_among<3>(word, {".entry", ".func", ".callprototype"});
}

bool opens_declaration(std::string_view word) {
  return is_among<10>(word, {".reg", ".param", ".shared", ".global", ".local", ".const", ".tex",
                             ".sreg", ".align", ".attribute"});
}

bool ends_with_semicolon(std::string_view directive) {
  return is_among<4>(directive, {".pragma", ".alias", ".branchtargets", ".calltargets"});
}

bool needs_argument(std::string_view directive) {
  return ends_with_semicolon(directive) || is_among<23>(directive, {".b8",
                                                                    ".b16",
                                                                    ".b32",
                                                                    ".b64",
                                                                    ".byte",
                                                                    ".4byte",
                                                                    ".quad",
                                                                    ".version",
                                                                    ".target",
                                                                    ".address_size",
                                                                    ".maxntid",
                                                                    ".reqntid",
                                                                    ".maxnreg",
                                                                    ".minnctapersm",
                                                                    ".reqnctapercluster",
                                                                    ".maxclusterrank",
                                                                    ".minperctamemory",
                                                                    ".language",
                                                                    ".abi_preserve",
                                                                    ".abi_preserve_control",
                                                                    ".metadata_domain",
                                                                    ".metadata_index",
                                                                    ".metadata_label"});
}

bool opens_section(std::string_view word) {
  return is_among<3>(word, {".section", ".metadata_section", ".nv_intermediate_source_section"});
}

class Parser {
 public:
  Parser(SyntaxTree& tree, std::vector<Diagnostic>* errors) : in_(tree), errors_(errors) {}

  NodeId statements(Scope scope) {
    const NodeId root = in_.group(Kind::module);
    while (in_.kind() != Kind::end) {
      in_.append(root, statement(scope));
    }
    in_.take_into(root);
    return root;
  }

  NodeId operand() {
    const NodeId root = in_.group(Kind::module);
    in_.append(root, parse_expression(in_));
    in_.expect(root, Kind::end, "the end of the operand");
    return root;
  }

 private:
  void statement_in_block(NodeId block, Scope scope) {
    const std::uint32_t start = in_.offset();
    const int depth = in_.depth();
    try {
      in_.append(block, statement(scope));
    } catch (const Error& error) {
      if (errors_ == nullptr || !in_.skip_statement(start, depth)) {
        throw;
      }
      errors_->push_back(error.diagnostic());
    }
  }

  NodeId statement(Scope scope) {
    if (in_.kind() == Kind::word) {
      return scope == Scope::section ? statement_in_section() : word_statement(scope);
    }
    if (starts_preprocessor_line()) {
      return preprocessor_line();
    }
    if (scope == Scope::module) {
      in_.fail_expecting("a directive, such as .version or .entry");
    }
    if (in_.kind() == Kind::name) {
      const NodeId name = in_.take();
      const bool is_label = in_.symbol() == ':' || scope == Scope::section;
      return is_label ? label(name) : instruction(NodeId::none, name);
    }
    if (scope == Scope::function && in_.symbol() == '@') {
      return guarded_instruction();
    }
    if (scope == Scope::function && in_.symbol() == '{') {
      return block(scope);
    }
    in_.fail_expecting("a statement or '}'");
  }

  NodeId word_statement(Scope scope) {
    if (in_.text() == ".loc") {  // By far the most common, so it is tried first.
      return directive(scope);
    }
    if (opens_section(in_.text())) {
      return section();
    }
    if (!is_linkage(in_.text()) && !opens_function(in_.text()) && !opens_declaration(in_.text())) {
      return directive(scope);
    }
    const NodeId linkage = is_linkage(in_.text()) ? in_.take() : NodeId::none;
    const bool is_function = opens_function(in_.text());
    const NodeId node = in_.group(is_function ? Kind::function : Kind::declaration);
    if (linkage != NodeId::none) {
      in_.append(node, linkage);
    }
    if (is_function) {
      function(node);
    } else {
      declaration(node);
    }
    return node;
  }

  NodeId statement_in_section() {
    const std::string_view word = in_.text();
    if (word == ".code_block") {
      return section();
    }
    if (word != ".source_begin" && word != ".metadata") {
      return directive(Scope::section);
    }
    const NodeId node = in_.group(Kind::directive);
    if (word == ".source_begin") {
      in_.append(node, in_.take_source());
      return node;
    }
    in_.take_into(node);
    in_.expect(node, Kind::integer, "the element's index");
    in_.append(node, metadata_values());
    return node;
  }

  // `{"name", .b32 1, .metadata_index 0}`
  NodeId metadata_values() {
    const NodeId list = in_.group(Kind::vector);
    in_.expect(list, '{');
    do {
      if (in_.kind() != Kind::word) {
        in_.expect(list, Kind::string, "a string, or a value such as .b32 1");
        continue;
      }
      const NodeId value = in_.group(Kind::directive);
      in_.take_into(value);
      argument(value, Scope::module);
      in_.append(list, value);
    } while (in_.accept(list, ','));
    in_.expect(list, '}');
    return list;
  }

  NodeId block(Scope scope) {
    in_.enter();
    const NodeId node = in_.group(Kind::block);
    in_.expect(node, '{');
    while (!in_.accept(node, '}')) {
      if (in_.kind() == Kind::end) {
        in_.fail_at(node, "the file ends before this '{' is closed");
      }
      statement_in_block(node, scope);
    }
    in_.leave();
    return node;
  }

  NodeId label(NodeId name) {
    const NodeId node = in_.group(Kind::label);
    in_.append(node, name);
    in_.expect(node, ':');
    return node;
  }

  NodeId guarded_instruction() {
    const NodeId guard = in_.group(Kind::guard);
    in_.take_into(guard);
    in_.accept(guard, '!');
    in_.expect(guard, Kind::name, "a predicate register");
    if (in_.kind() != Kind::name) {
      in_.fail_expecting("an instruction");
    }
    return instruction(guard, in_.take());
  }

  NodeId instruction(NodeId guard, NodeId opcode) {
    const NodeId node = in_.group(Kind::instruction);
    if (guard != NodeId::none) {
      in_.append(node, guard);
    }
    in_.append(node, opcode);
    while (in_.kind() == Kind::word) {
      in_.take_into(node);
    }
    if (in_.symbol() != ';' && in_.symbol() != '}') {
      operands(node);
    }
    in_.expect(node, ';');
    return node;
  }

  void operands(NodeId node) {
    do {
      in_.append(node, parse_expression(in_));
    } while (in_.accept(node, ','));
  }

  void qualifiers(NodeId node) {
    if (in_.kind() != Kind::word) {
      in_.fail_expecting("a declaration, such as .param .u32 name");
    }
    while (in_.kind() == Kind::word) {
      if (in_.text() == ".attribute") {
        in_.append(node, attribute());
        continue;
      }
      const bool is_alignment = in_.text() == ".align";
      const bool is_constant = in_.text() == ".const";
      in_.take_into(node);
      if (is_alignment) {
        in_.expect(node, Kind::integer, "an alignment in bytes");
      } else if (is_constant && in_.symbol() == '[') {
        in_.append(node, parse_expression(in_));  // A constant bank, used before PTX 2.2.
      }
    }
  }

  NodeId attribute() {
    const NodeId node = in_.group(Kind::attribute);
    in_.take_into(node);
    in_.expect(node, '(');
    do {
      in_.expect(node, Kind::word, "an attribute, such as .managed");
      if (in_.symbol() == '(') {
        in_.append(node, parse_expression(in_));
      }
    } while (in_.accept(node, ','));
    in_.expect(node, ')');
    return node;
  }

  void declaration(NodeId node) {
    qualifiers(node);
    if (in_.accept(node, ';')) {  // ptxas accepts a declaration of nothing.
      return;
    }
    do {
      in_.append(node, declarator());
    } while (in_.accept(node, ','));
    in_.expect(node, ';');
  }

  NodeId declarator() {
    const NodeId node = in_.group(Kind::declarator);
    in_.expect(node, Kind::name, "a name");
    if (in_.accept(node, '<')) {
      in_.expect(node, Kind::integer, "a number of registers");
      in_.expect(node, '>');
    }
    while (in_.accept(node, '[')) {
      if (in_.symbol() != ']') {
        in_.append(node, parse_expression(in_));
      }
      in_.expect(node, ']');
    }
    if (in_.accept(node, '=')) {
      in_.append(node, parse_expression(in_));
      // Compilers that dump their IR as PTX define a register by an operation: `%4 = ld.b64 %3`.
      if (!in_.starts_line() && starts_argument()) {
        operands(node);
      }
    }
    return node;
  }

  NodeId parameters() {
    const NodeId node = in_.group(Kind::parameters);
    in_.take_into(node);
    if (in_.symbol() != ')') {
      do {
        const NodeId parameter = in_.group(Kind::declaration);
        qualifiers(parameter);
        in_.append(parameter, declarator());
        in_.append(node, parameter);
      } while (in_.accept(node, ','));
    }
    in_.expect(node, ')');
    return node;
  }

  void function(NodeId node) {
    const bool is_kernel = in_.text() == ".entry";
    in_.take_into(node);
    if (in_.text() == ".attribute") {
      in_.append(node, attribute());
    }
    if (in_.symbol() == '(') {
      in_.append(node, parameters());
    }
    in_.expect(node, Kind::name, "the function's name");
    if (in_.symbol() == '(') {
      in_.append(node, parameters());
    }
    while (in_.kind() == Kind::word && !starts_next_item(is_kernel)) {
      in_.append(node, directive(Scope::function));
    }
    // The prototype of a device function may omit its `;`, as old versions of nvcc did.
    const bool is_at_next_item =
        in_.kind() == Kind::word || in_.kind() == Kind::end || starts_preprocessor_line();
    if (in_.symbol() == '{' || (is_kernel && is_at_next_item)) {
      in_.append(node, block(Scope::function));
    } else if (!is_at_next_item) {
      in_.expect(node, ';');
    }
  }

  // Only a kernel has pragmas of its own before its body.
  bool starts_next_item(bool is_kernel) const {
    const std::string_view word = in_.text();
    return is_linkage(word) || opens_function(word) || opens_declaration(word) ||
           opens_section(word) || is_among<4>(word, {".file", ".alias", ".loc", ".target"}) ||
           (word == ".pragma" && !is_kernel);
  }

  bool starts_preprocessor_line() const { return in_.symbol() == '#' || in_.text() == "@@"; }

  NodeId section() {
    const NodeId node = in_.group(Kind::section);
    const bool has_name = in_.text() == ".section";
    in_.take_into(node);
    if (has_name) {
      if (in_.kind() != Kind::word && in_.kind() != Kind::name) {
        in_.fail_expecting("the section's name");
      }
      in_.append(node, dotted_name());
    }
    in_.append(node, block(Scope::section));
    return node;
  }

  // A section's name, such as `.debug_info` or `.nv.info`.
  NodeId dotted_name() {
    const NodeId first = in_.take();
    if (in_.kind() != Kind::word || !in_.trivia().empty()) {
      return first;
    }
    const NodeId node = in_.group(Kind::member);
    in_.append(node, first);
    while (in_.kind() == Kind::word && in_.trivia().empty()) {
      in_.take_into(node);
    }
    return node;
  }

  // Most directives have no terminator: their arguments end where the next statement begins.
  NodeId directive(Scope scope) {
    const NodeId node = in_.group(Kind::directive);
    const std::string_view name = in_.text();
    const bool takes_many = name == ".loc" || name == ".file" || name == ".loc_intermediate";
    const bool needs_semicolon = !takes_many && ends_with_semicolon(name);
    in_.take_into(node);
    const bool is_field = scope == Scope::section && in_.trivia().empty() &&
                          in_.accept(node, ':');  // `.ir_name: "a"`
    if (takes_many || is_field || needs_argument(name) ||
        (!in_.starts_line() && starts_argument())) {
      do {
        if (name == ".branchtargets" && in_.peek().symbol == '<') {
          in_.append(node, declarator());  // `L<3>` is L0, L1 and L2.
          continue;
        }
        argument(node, scope);
        if (takes_many) {
          further_arguments(node);
        }
      } while (in_.accept(node, ','));
    }
    if (needs_semicolon) {
      in_.expect(node, ';');
    }
    return node;
  }

  bool starts_argument() const {
    return in_.kind() != Kind::word && in_.kind() != Kind::punctuation;
  }

  void argument(NodeId node, Scope scope) {
    const bool takes_name = in_.text() == "function_name";
    if (in_.kind() == Kind::string) {
      in_.take_into(node);
    } else if (in_.kind() == Kind::word && scope == Scope::section) {
      in_.append(node, section_offset());
    } else {
      in_.append(node, parse_expression(in_));
    }
    if (takes_name) {
      argument(node, Scope::section);
    }
  }

  // `.loc 1 7 0` and `.file 1 "a.cu"` separate their arguments with spaces, not commas.
  void further_arguments(NodeId node) {
    while (in_.kind() == Kind::integer || in_.kind() == Kind::string || in_.text() == "WARP_SZ") {
      in_.take_into(node);
    }
  }

  NodeId section_offset() {
    const NodeId name = dotted_name();
    if (in_.symbol() != '+') {
      return name;
    }
    const NodeId sum = in_.group(Kind::infix);
    in_.append(sum, name);
    in_.take_into(sum);
    in_.expect(sum, Kind::integer, "an offset");
    return sum;
  }

  NodeId preprocessor_line() {
    const NodeId node = in_.group(Kind::preprocessor);
    bool continues = false;
    do {
      continues = in_.symbol() == '\\';
      in_.take_into(node);
    } while (in_.kind() != Kind::end && (continues || !in_.starts_line()));
    return node;
  }

  TokenStream in_;
  std::vector<Diagnostic>* errors_;
};

SyntaxTree tree_for(std::string text, std::string name) {
  require_file_size(text.size(), name);
  require_not_utf16(text, name);
  SyntaxTree tree(std::move(name), std::move(text));
  // This is more nodes than real PTX needs, so the array is never reallocated.
  within_memory("parse it", tree.name(), [&] { tree.reserve(tree.source().size() / 2); });
  return tree;
}

}  // namespace

Module parse_statements(std::string text, std::string name, Scope scope,
                        std::vector<Diagnostic>* errors) {
  SyntaxTree tree = tree_for(std::move(text), std::move(name));
  const NodeId root = within_memory("parse it", tree.name(),
                                    [&] { return Parser(tree, errors).statements(scope); });
  return {std::move(tree), root};
}

Module parse_operand(std::string text, std::string name) {
  SyntaxTree tree = tree_for(std::move(text), std::move(name));
  const NodeId root = Parser(tree, nullptr).operand();
  return {std::move(tree), root};
}

Module parse(std::string text, std::string name) {
  return parse_statements(std::move(text), std::move(name), Scope::module);
}

bool needs_preprocessor(Node statement) {
  if (statement.kind() != Kind::preprocessor || statement.first().text() != "#") {
    return false;
  }
  const Node first = statement.first().next();
  const Node number = first.text() == "line" ? first.next() : first;
  Node flag = number.next().next();
  while (flag.kind() == Kind::integer) {
    flag = flag.next();
  }
  return number.kind() != Kind::integer || number.next().kind() != Kind::string || flag;
}

}  // namespace warpsmith::ptx
