// Runs a builder at a position inside a parsed function. See examples/9_count_loads.cpp.
//
//   ptx::splice(editor, function, [&](ptx::Builder& k, ptx::Cursor& at) {
//     at.before(instruction.node);
//     k << ptx::prefetch.global.L2(mem(at.reg("%rd4"), 128));
//   });
#pragma once

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/ptx/editor.hpp"

namespace warpsmith::ptx {

class SpliceState;

/// Sets where the builder inserts its next statements. It starts before the function's first
/// statement that is not a declaration.
class Cursor {
 public:
  /// Moves next to a statement of the function. `before` also accepts the `}` of a block.
  void before(Node statement, Location where = Location::here());
  void after(Node statement, Location where = Location::here());

  /// These look up a name in the cursor's scope. Look it up again after moving to another scope.
  Reg reg(std::string_view name, Location where = Location::here());
  Variable variable(std::string_view name, Location where = Location::here());
  Label label(std::string_view name, Location where = Location::here());
  Function function(std::string_view name, Location where = Location::here());

 private:
  friend class SpliceState;
  explicit Cursor(SpliceState& state) : state_(&state) {}

  SpliceState* state_;
};

/// Anything that `body` declares goes at the top of the function under a unique name, and new
/// parameters go after the existing ones. The module is changed only after `body` returns, so it is
/// left untouched if `body` throws.
void splice(Editor& editor, const FunctionView& function,
            const std::function<void(Builder&, Cursor&)>& body, Location where = Location::here());

}  // namespace warpsmith::ptx
