#include "ptx/builder/state.hpp"
#include "support/bits.hpp"

namespace warpsmith::ptx {

Target Builder::target() const {
  return state_->dialect().target;
}

void Builder::maxntid(Dim3 threads, Location where) {
  directive("maxntid", {threads.x, threads.y, threads.z}, where);
}

void Builder::reqntid(Dim3 threads, Location where) {
  directive("reqntid", {threads.x, threads.y, threads.z}, where);
  signature().block = threads;
}

void Builder::reqnctapercluster(Dim3 blocks, Location where) {
  directive("reqnctapercluster", {blocks.x, blocks.y, blocks.z}, where);
  signature().cluster = blocks;
}

void Builder::minnctapersm(std::uint32_t blocks, Location where) {
  directive("minnctapersm", {blocks}, where);
}

void Builder::maxnreg(std::uint32_t registers, Location where) {
  directive("maxnreg", {registers}, where);
}

void Builder::directive(std::string_view name, std::initializer_list<std::uint32_t> arguments,
                        Location where) {
  state_->add_directive(name, arguments, where);
}

Variable Builder::result(const Declaration& declaration, Location where) {
  return state_->add_parameter(declaration, Role::result, {}, where);
}

Reg Builder::reg_result(Type type, std::string_view name, Location where) {
  return state_->add_register_parameter(type, name, Role::result, where);
}

Reg Builder::reg_param(Type type, std::string_view name, Location where) {
  return state_->add_register_parameter(type, name, Role::parameter, where);
}

Regs Builder::vector_reg(Type type, int width, std::string_view name, Location where) {
  return {state_->add_vector_register(type, width, name, where), width};
}

Variable Builder::variable(Space space, const Declaration& declaration, Location where) {
  return state_->add_variable(space, declaration, where);
}

void Builder::pragma(std::string_view text, Location where) {
  state_->add_pragma(text, where);
}

void Builder::scope(const Body& body) {
  state_->add_scope(body);
}

void Builder::confine(const Body& body) {
  state_->confine_registers(body);
}

Label Builder::branch_targets(const std::vector<Label>& targets, Location where) {
  return state_->add_branch_targets(targets, where);
}

Label Builder::call_targets(const std::vector<Function>& targets, Location where) {
  return state_->add_call_targets(targets, where);
}

Label Builder::prototype(const std::function<void(Builder&)>& heading, Location where) {
  return state_->add_prototype(heading, where);
}

Reg Builder::reg(Type type, std::string_view name, Location where) {
  return state_->add_registers(type, {}, name, where);
}

Regs Builder::regs(Type type, int count, std::string_view name, Location where) {
  return {state_->add_registers(type, count, name, where), count};
}

Variable Builder::shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                         Location where) {
  return variable(Space::shared,
                  state_->allocation(bytes, alignment, name.empty() ? "shared" : name, where),
                  where);
}

Variable Builder::dynamic_shared(std::uint32_t bytes, std::uint32_t alignment,
                                 std::string_view name, int count, Location where) {
  return state_->add_dynamic_shared(bytes, alignment, name, count, where);
}

void Builder::reuse_dynamic_shared(std::string_view name, Location where) {
  state_->reuse_dynamic_shared(name, where);
}

Builder& Builder::operator<<(const Instruction& instruction) {
  state_->emit(instruction);
  return *this;
}

const Builder::Predicated& Builder::Predicated::operator<<(const Instruction& instruction) const {
  state_->emit(instruction, Guard{predicate_, is_negated_});
  return *this;
}

Builder::Predicated Builder::when(const Expr& condition, Location where) {
  const Guard guard = lower_condition(*state_, condition, where);
  return {*state_, guard.predicate, guard.is_negated};
}

Reg Builder::let(const Expr& value, std::string_view name, Location where) {
  const Reg result = reg(value.type(), name, where);
  set(result, value, where);
  return result;
}

void Builder::set(Reg target, const Expr& value, Location where) {
  lower_into(*state_, target, value, where);
}

void Builder::comment(std::string_view text) {
  state_->comment(text);
}

Label Builder::label(std::string_view name, Location where) {
  return state_->add_label(name.empty() ? "label" : name, where);
}

void Builder::bind(Label label, Location where) {
  state_->bind(label, where);
}

Builder::OnBehalfOf::OnBehalfOf(Builder& k, Location caller)
    : state_(k.state_), outer_(state_->caller) {
  state_->caller = state_->blame(caller);
}

Location Builder::OnBehalfOf::caller() const {
  return state_->blame({});
}

Builder::OnBehalfOf::~OnBehalfOf() {
  state_->caller = outer_;
}

}  // namespace warpsmith::ptx
