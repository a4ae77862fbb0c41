// The AMDGCN IR, which is LLVM's assembly syntax before macros are expanded. It does not depend on
// any mnemonic, so a file for any gfx target loads.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "warpsmith/support/syntax_tree.hpp"

namespace warpsmith::amdgcn {

enum class Kind : std::uint8_t {
  null,

  // Tokens
  name,         ///< `v_add_f32`, `v0`, `.set`, `f@rel32@lo`, `loop_\n\()_end`
  number,       ///< `42`, `0xFF`, `1.5e3`, `'a'`, and also `1f`, a local label
  string,       ///< With its quotes
  punctuation,  ///< `,` `[` `<<`
  text,         ///< A key or a value of metadata, or a heading of a disassembly
  end,          ///< Has no text, and owns whatever follows the last statement

  // Statements. A line break is trivia of the token after it.
  module,       ///< statement... end
  label,        ///< `name:`
  assignment,   ///< `name = operand`
  directive,    ///< `.name` operand...
  instruction,  ///< name operand..., which may also call a macro. The commas are optional.
  block,    ///< directive body [directive body]... directive: `.macro`, `.rept`, `.if` and others
  body,     ///< statement..., or in a block of metadata, entry...
  entry,    ///< One line of YAML: `-`... [key `:`] [value]
  heading,  ///< A line that llvm-objdump adds

  // Operands. A lone name, number or string is just its token, and so is stray punctuation.
  subscript,  ///< `v[4:7]`, `s[base+1]`: a name and a list
  call,       ///< `vmcnt(0)`, `abs(v1)`: a name and a list
  modifier,   ///< `offset:16`, `op_sel:[0,1]`
  list,       ///< Operands in `()`, `[]` or `{}`
  absolute,   ///< `|v1|`
  unary,      ///< `-v1`, `~mask`
  infix,      ///< `a + b * c`: a flat list of operands and operators
};

using Node = SyntaxNode<Kind>;

/// One assembly file. Moving the module invalidates its `Node`s.
class Module {
 public:
  Module(SyntaxTree tree, NodeId root) : tree_(std::move(tree)), root_(root) {}

  Node root() const { return {tree_, root_}; }
  const std::string& name() const { return tree_.name(); }
  const SyntaxTree& tree() const { return tree_; }

 private:
  SyntaxTree tree_;
  NodeId root_;
};

/// Throws a located `Error` at the first syntax error. `name` is the file name for diagnostics.
Module parse(std::string text, std::string name = "<amdgcn>");

/// Reproduces the parsed text byte for byte.
std::string emit(const Module& module);

enum class Comments : std::uint8_t { keep, strip };

/// Formats the module in the canonical layout. A space can separate a macro's arguments, so a
/// statement keeps one space wherever the source had any.
std::string format(const Module& module, Comments comments = Comments::keep);

}  // namespace warpsmith::amdgcn
