// The PTX IR, which the parser and the builder both produce. It is syntax only: it knows no
// opcode, so PTX newer than the spec loads like any other.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "warpsmith/support/syntax_tree.hpp"

namespace warpsmith::ptx {

enum class Kind : std::uint8_t {
  null,

  // Tokens
  name,         ///< `add`, `%r1`, `$L__BB0_2`, `_`
  word,         ///< Anything with a leading dot: `.reg`, `.u32`, `.shared::cta`
  integer,      ///< `42`, `0xFFU`
  real,         ///< `1.5e3`, `0f3F800000`
  string,       ///< With its quotes
  punctuation,  ///< `,` `[` `<<`
  end,          ///< Has no text, and owns whatever follows the last statement

  // Statements, and their parts
  module,        ///< statement... end
  directive,     ///< `.version 8.7`, `.loc 1 7 0`, `.pragma "nounroll";`, `.b8 1, 2`
  preprocessor,  ///< A line that starts with `#` or `@@`
  declaration,   ///< `.shared .align 8 .b8 a[8], b[16];`
  declarator,    ///< `%r<4>`, `a[8]`, `x = 1`
  attribute,     ///< `.attribute(.managed)`
  function,      ///< `.entry`, `.func` or `.callprototype`, with a block or a `;`
  parameters,    ///< `(declaration, ...)`
  section,       ///< `.section .debug_info block`
  block,         ///< `{ statement... }`
  label,         ///< `name:`
  instruction,   ///< [guard] name word... operand, ... `;`
  guard,         ///< `@!%p`

  // Operands. A lone name or number is just its token.
  address,      ///< `[%rd1+8]`, `[map, {x, y}]`
  vector,       ///< `{a, b}`
  list,         ///< `(a, b)`, and also a parenthesized expression
  member,       ///< `%tid.x`
  subscript,    ///< `a + b * c`, `%r|%p`: a flat list of operands and operators
  application,  ///< `generic(x)`, `0xFF(x)`
  cast,         ///< `(.s64) x`
  unary,        ///< `-1`, `!%p`
  infix,        ///< `a + b * c`, `%r|%p`: operands and operators in a row, not nested
  conditional,  ///< `c ? a : b`
};

using Node = SyntaxNode<Kind>;

/// One PTX file. Moving the module invalidates its `Node`s, but a `NodeId` always stays valid.
class Module {
 public:
  Module(SyntaxTree tree, NodeId root) : tree_(std::move(tree)), root_(root) {}

  Node root() const { return node(root_); }
  Node node(NodeId id) const { return {tree_, id}; }
  const std::string& name() const { return tree_.name(); }
  const SyntaxTree& tree() const { return tree_; }

 private:
  friend class Editor;
  friend class IrWriter;

  SyntaxTree tree_;
  NodeId root_;
};

/// Throws a located `Error` at the first syntax error. `name` is the file name for diagnostics.
Module parse(std::string text, std::string name = "<ptx>");

/// Reproduces a parsed module byte for byte. A built module is written in the canonical layout.
std::string emit(const Module& module);

enum class Comments : std::uint8_t { keep, strip };

/// The whole module in canonical layout.
std::string format(const Module& module, Comments comments = Comments::keep);

}  // namespace warpsmith::ptx
