#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "support/bits.hpp"

namespace warpsmith::ptx {
namespace {

void require_range(const KernelState& kernel, std::string_view what, std::uint64_t value,
                   std::uint64_t most, Location where) {
  if (value < 1 || value > most) {
    kernel.fail("directive", fmt::format("{} must be 1 to {}, not {}", what, most, value), where);
  }
}

void limit_threads(KernelState& kernel, std::string_view directive, Dim3 threads, Location where) {
  require_range(kernel, "the number of threads in a block", threads.volume(), 1024, where);
  kernel.add_directive(directive, {threads.x, threads.y, threads.z}, where);
}

}  // namespace

Target Builder::target() const {
  return state_->dialect().target;
}

void Builder::maxntid(Dim3 threads, Location where) {
  limit_threads(*state_, ".maxntid", threads, where);
}

void Builder::reqntid(Dim3 threads, Location where) {
  limit_threads(*state_, ".reqntid", threads, where);
}

void Builder::reqnctapercluster(Dim3 blocks, Location where) {
  if (target().sm() < 90) {
    state_->fail("target",
                 fmt::format("clusters need sm_90 or later, but the target is {}", target().name()),
                 where);
  }
  require_range(*state_, "the number of blocks in a cluster", blocks.volume(), 8, where);
  state_->add_directive(".reqnctapercluster", {blocks.x, blocks.y, blocks.z}, where);
}

void Builder::minnctapersm(std::uint32_t blocks, Location where) {
  require_range(*state_, "the number of blocks on a multiprocessor", blocks, 32, where);
  state_->add_directive(".minnctapersm", {blocks}, where);
}

void Builder::maxnreg(std::uint32_t registers, Location where) {
  require_range(*state_, "the number of registers of a thread", registers, 255, where);
  state_->add_directive(".maxnreg", {registers}, where);
}

Variable Builder::param(Type type, std::string_view name, Location where) {
  return state_->add_param(type, {}, 0, name, where);
}

Variable Builder::param_bytes(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                              Location where) {
  return state_->add_param(b8, bytes, alignment, name, where);
}

Reg Builder::load_param(Type type, std::string_view name, Location where) {
  const OnBehalfOf scope(*this, where);
  const Variable parameter = param(type, name);
  const Reg value = reg(type, name);
  *this << ld.param[moved_type(type)](value, mem(parameter));
  return value;
}

Reg Builder::reg(Type type, std::string_view name, Location where) {
  return state_->add_registers(type, {}, name, where);
}

Regs Builder::regs(Type type, int count, std::string_view name, Location where) {
  return {state_->add_registers(type, count, name, where), count};
}

Variable Builder::shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                         Location where) {
  return state_->add_shared(bytes, alignment, name.empty() ? "shared" : name, where);
}

Variable Builder::dynamic_shared(std::uint32_t bytes, std::uint32_t alignment, Location where) {
  return state_->add_dynamic_shared(bytes, alignment, where);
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
