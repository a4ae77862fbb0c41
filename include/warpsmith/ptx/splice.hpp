// A builder that is positioned inside a parsed function. examples/9_count_loads.cpp shows it at
// work.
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

/// Says where the builder's next statements go. It starts at the head of the function's code.
class Cursor {
 public:
  /// A statement of the function. `before` also takes the `}` of a block.
  void before(Node statement, Location where = Location::here());
  void after(Node statement, Location where = Location::here());

  /// What has this name where the cursor is. Ask again after moving into another scope.
  Reg reg(std::string_view name, Location where = Location::here());
  Variable variable(std::string_view name, Location where = Location::here());
  Label label(std::string_view name, Location where = Location::here());
  Function function(std::string_view name, Location where = Location::here());

 private:
  friend class SpliceState;
  explicit Cursor(SpliceState& state) : state_(&state) {}

  SpliceState* state_;
};

/// What `body` declares goes to the top of the function, under names that clash with none, and a
/// parameter goes after the others. The module changes once `body` has returned, and not at all if
/// it throws.
void splice(Editor& editor, const FunctionView& function,
            const std::function<void(Builder&, Cursor&)>& body, Location where = Location::here());

}  // namespace warpsmith::ptx
