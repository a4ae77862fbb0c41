// The code that `DebugOptions` adds: bounded waits and cycle counters. None of it makes a call,
// because ptxas would then serialize wgmma and ignore setmaxnreg.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "support/debug_variables.hpp"

namespace warpsmith::ptx {
namespace {

// A trap ends every thread. The delay lets the other waits of the same deadlock report first.
constexpr std::int64_t nanoseconds_before_trap = 20'000'000;
constexpr std::uint32_t longest_sleep = 1'000'000;

Reg read_timer(Builder& k) {
  const Reg now = k.reg(s64);
  k << mov.u64(now, globaltimer);
  return now;
}

void write_report(Builder& k, Reg report, Reg address, Reg parity,
                  const std::vector<Variable>& shared) {
  // These are the members of `debug::WaitReport`, in order.
  std::vector<Expr> words = {1, address, parity, ctaid.x, ctaid.y, ctaid.z, tid.x, tid.y, tid.z};
  words.insert(words.end(), shared.begin(), shared.end());
  std::int64_t offset = 0;
  for (const Expr& word : words) {
    k << st.volatile_.global.u32(mem(report, offset), k.let(cast(u32, word)));
    offset += sizeof(std::uint32_t);
  }
  k << membar.sys();
}

void trap_after_delay(Builder& k) {
  const Reg start = read_timer(k);
  const Label sleep = k.label("sleep");
  k.bind(sleep);
  k << nanosleep.u32(longest_sleep);
  k.when(read_timer(k) - start < nanoseconds_before_trap) << bra(sleep);
  k << trap();
}

// One lane adds for the warp. `red` has no result, so the warp does not wait for it.
void add_pass(Builder& k, Variable counters, Reg start) {
  const Reg cycles = k.let(clock64);
  k.set(cycles, cycles - start);
  const Reg lanes = k.reg(u32);
  k << activemask.b32(lanes);
  const Reg is_first = k.let((lanes & lanemask_lt) == 0);
  const Expr warp = (tid.x + ntid.x * (tid.y + ntid.y * tid.z)) / 32;
  const Expr index = smid % debug::cycle_rows * debug::cycle_columns + warp;
  const Reg slot = k.let(counters + cast(u64, index * std::uint32_t{sizeof(debug::CycleSlot)}));
  k.when(is_first) << red.global.add.u64(mem(slot, offsetof(debug::CycleSlot, cycles)), cycles)
                   << red.global.add.u64(mem(slot, offsetof(debug::CycleSlot, passes)), 1);
}

}  // namespace

void FunctionState::note_use_of_shared(Variable variable) {
  const auto is_same = [&](Variable other) {
    return other.id.owner == variable.id.owner && other.id.index == variable.id.index;
  };
  if (std::ranges::none_of(used_shared_, is_same)) {
    used_shared_.push_back({variable.id, Space::shared});
  }
}

std::vector<Variable> FunctionState::shared_in_scope() const {
  std::vector<Variable> found = used_shared_;
  std::erase_if(found, [&](Variable variable) {
    return variable.id.owner == module_.owner
               ? names_.has_own(module_.info(variable, {}).name)
               : !scopes_[variables_[variable.id.index].scope].is_open;
  });
  return found;
}

Variable FunctionState::debug_variable(Space space, const Declaration& declaration, Location where,
                                       const std::string& comments) {
  const std::string name(declaration.name);
  if (!module_.debug_variables.contains(name)) {
    const Variable added = module_.add_variable(space, declaration, blame(where), comments);
    module_.debug_variables.emplace(name, added);
  }
  return module_.debug_variables.at(name);
}

Variable FunctionState::add_wait_variable(std::span<const Variable> shared, Location where) {
  std::string comments = fmt::format("{}{}\n{}{}:{}\n", debug::function_comment, heading_.name,
                                     debug::origin_comment, printable_path(where.file), where.line);
  for (const Variable variable : shared) {
    comments += fmt::format("{}{}\n", debug::shared_comment, info(variable, where).name);
  }
  const std::string name =
      fmt::format("{}{}", debug::wait_variable_prefix, module_.debug_variables.size());
  return debug_variable(Space::global, {u64, name}, where, comments);
}

void emit_bounded_wait(Builder& k, const Instruction& poll, const WaitOperands& wait) {
  FunctionState& function = FunctionState::of(k);
  const Location where = function.blame({});
  const std::chrono::nanoseconds longest =
      std::min(function.debug_options().wait_limit, debug::longest_wait_limit);
  const Variable limit = function.debug_variable(
      Space::constant,
      {.type = s64, .name = debug::wait_limit_variable, .values = {longest.count()}}, where);
  const std::vector<Variable> shared = function.shared_in_scope();
  const Variable mailbox = function.add_wait_variable(shared, where);

  // A wait that succeeds at once does not read the timer.
  const Label retry = k.label("wait");
  const Label done = k.label("end_wait");
  k << poll;
  k.when(wait.is_over) << bra(done);
  const Reg start = read_timer(k);
  k.bind(retry);
  k << poll;
  k.when(wait.is_over) << bra(done);
  const Reg allowed = k.reg(s64);
  k << ld.const_.s64(allowed, mem(limit));
  k.when(read_timer(k) - start < allowed) << bra(retry);

  const Reg report = k.reg(u64);
  k << atom.global.exch.b64(report, mem(mailbox), 0);
  k.if_(report != 0, [&] { write_report(k, report, wait.address, wait.parity, shared); });
  trap_after_delay(k);
  k.bind(done);
}

void Builder::timed(std::string_view name, const Body& body, Location where) {
  require_identifier(name, state_->blame(where));
  if (!state_->debug_options().counts_cycles) {
    body();
    return;
  }
  const std::string variable_name = fmt::format("{}{}", debug::cycles_variable_prefix, name);
  const Variable counters = state_->debug_variable(
      Space::global,
      {.name = variable_name,
       .count = sizeof(debug::CycleSlot) * debug::cycle_rows * debug::cycle_columns,
       .alignment = sizeof(debug::CycleSlot)},
      where);
  const Reg start = let(clock64, {}, where);
  body();
  const OnBehalfOf scope(*this, where);
  add_pass(*this, counters, start);
}

}  // namespace warpsmith::ptx
