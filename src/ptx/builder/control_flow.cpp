// Structured control flow, as labels and branches.
#include "ptx/builder/state.hpp"
#include "support/expr/loop.hpp"

namespace warpsmith::ptx {
namespace {

void branch(FunctionState& kernel, Label target, std::optional<Guard> guard, Location where) {
  kernel.emit(bra(target, where), guard);
}

void loop_body(FunctionState& kernel, Label exit, const Builder::Body& body) {
  kernel.loop_exits.push_back(exit);
  kernel.confine_registers(body);
  kernel.loop_exits.pop_back();
}

}  // namespace

void Builder::if_(const Expr& condition, const Body& then, Location where) {
  const Label end = label("end_if");
  branch(*state_, end, !lower_condition(*state_, condition, where), where);
  confine(then);
  bind(end);
}

void Builder::if_(const Expr& condition, const Body& then, const Body& otherwise, Location where) {
  const Label alternative = label("else");
  const Label end = label("end_if");
  branch(*state_, alternative, !lower_condition(*state_, condition, where), where);
  confine(then);
  branch(*state_, end, {}, where);
  bind(alternative);
  confine(otherwise);
  bind(end);
}

void Builder::while_(const Expr& condition, const Body& body, Location where) {
  const Label top = label("while");
  const Label end = label("end_while");
  bind(top);
  branch(*state_, end, !lower_condition(*state_, condition, where), where);
  loop_body(*state_, end, body);
  branch(*state_, top, {}, where);
  bind(end);
}

void Builder::do_while(const Body& body, const Expr& condition, Location where) {
  const Label top = label("do");
  const Label end = label("end_do");
  bind(top);
  loop_body(*state_, end, body);
  branch(*state_, top, lower_condition(*state_, condition, where), where);
  if (state_->is_used(end)) {
    bind(end);
  }
}

void Builder::for_(const Expr& first, const Expr& end, const Expr& step,
                   const std::function<void(Reg)>& body, Location where) {
  const Loop loop(first, end, step);
  const Reg index = let(loop.first(), "i", where);
  const auto iteration = [&] {
    body(index);
    set(index, loop.next(index), where);
  };
  while_(loop.goes_on(index), iteration, where);
}

void Builder::break_if(const Expr& condition, Location where) {
  if (state_->loop_exits.empty()) {
    state_->fail(FindingKind::control, "break_if is outside any while_, do_while or for_", where);
  }
  branch(*state_, state_->loop_exits.back(), lower_condition(*state_, condition, where), where);
}

}  // namespace warpsmith::ptx
