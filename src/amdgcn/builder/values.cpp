// Typed values, and the control flow whose conditions are expressions.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/builder/operator_code.hpp"
#include "amdgcn/builder/regions.hpp"
#include "amdgcn/builder/uniform.hpp"
#include "support/expr/loop.hpp"

namespace warpsmith::amdgcn {
namespace {

// Returns `scc` for a uniform condition, and otherwise a lane mask.
Gprs condition_of(Builder& k, KernelState& kernel, const Expr& condition, Location where) {
  const Expr predicate = coerce(condition, pred);
  if (is_uniform(kernel, predicate, where)) {
    lower_into(k, kernel, scc, predicate, where);
    return scc;
  }
  const auto* reg = predicate.node().as<Reg>();
  return k.gprs(reg != nullptr ? *reg : k.let(predicate, "a condition", where), where);
}

// The test at the top is emitted last, once it is known what the body does with the counter.
void uniform_for(Builder& k, KernelState& kernel, const Loop& loop,
                 const std::function<void(Reg)>& body, Location where) {
  const Reg shared = k.uniform(loop.first(), "i", where);
  const Reg per_lane = k.reg(shared.type, "i", where);
  const std::size_t before_loop = kernel.lines.size();
  LoopCode code(k, kernel, "while", where);
  const std::size_t top = kernel.lines.size();
  kernel.regions.back().counter = Counter{k.gprs(shared), k.gprs(per_lane)};
  k.scope([&] { body(per_lane); });
  const Counter use = std::exchange(kernel.regions.back().counter, std::nullopt).value();

  const Reg counter = use.is_written ? per_lane : shared;
  emit_at(kernel, top, [&] {
    code.leave_unless(condition_of(k, kernel, loop.goes_on(counter), where));
    if (use.is_read && !use.is_written) {
      k.set(per_lane, shared, where);
    }
  });
  lower_into(k, kernel, k.gprs(counter), coerce(loop.next(counter), counter.type), where);
  code.repeat();
  if (use.is_written) {
    emit_at(kernel, before_loop, [&] { k.set(per_lane, shared, where); });
  }
}

}  // namespace

Gprs KernelState::registers_for(HandleId id, int count, Location where) const {
  if (id.owner != owner || count < 1 || id.index + count > typed.size()) {
    throw Error(FindingKind::registers, "this value was not made by this kernel's builder", where);
  }
  Gprs all = typed[id.index];
  all.count *= count;
  allocator.require_live(all, where);
  return all;
}

Regs Builder::typed(Type type, Gprs registers, Location where) {
  state_.allocator.require_live(registers, where);
  const int words = words_of(type);
  const bool is_in_place =
      type == pred ? registers.file == File::scalar : registers.file != File::agpr;
  if (type == b128 || !is_in_place || registers.count % words != 0) {
    throw Error(FindingKind::type,
                fmt::format("{} cannot hold values of type {}", to_string(registers_of(registers)),
                            to_string(type)),
                where);
  }
  const Reg first = {{state_.owner, static_cast<std::uint32_t>(state_.typed.size())}, type};
  for (int i = 0; i < registers.count; i += words) {
    state_.typed.push_back(registers.slice(i, words));
  }
  return {first, registers.count / words};
}

Gprs Builder::gprs(Regs values, Location where) const {
  return state_.registers_for(values.begin().reg.id, values.size(), where);
}

Gprs Builder::gprs(Reg value, Location where) const {
  return state_.registers_for(value.id, 1, where);
}

Regs Builder::regs(Type type, int count, std::string_view name, Location where) {
  const int words = words_of(type) * std::clamp(count, -4096, 4096);
  return typed(type, type == pred ? sgprs(words, name, where) : vgprs(words, name, where), where);
}

Reg Builder::reg(Type type, std::string_view name, Location where) {
  return regs(type, 1, name, where)[0];
}

Reg Builder::let(const Expr& value, std::string_view name, Location where) {
  const Reg result = reg(value.type(), name, where);
  lower_into(*this, state_, gprs(result), coerce(value, result.type), where);
  return result;
}

Reg Builder::uniform(const Expr& value, std::string_view name, Location where) {
  if (value.type() == pred) {
    throw Error(FindingKind::type,
                "a pred register has a bit for each lane, so it cannot be uniform; use the "
                "condition itself, or keep cast(u32, condition)",
                where);
  }
  const Reg result = typed(value.type(), sgprs(words_of(value.type()), name, where), where)[0];
  set(result, value, where);
  return result;
}

void Builder::set(Reg target, const Expr& value, Location where) {
  const Gprs to = gprs(target, where);
  if (target.type == pred) {
    // Inactive lanes keep their bits.
    scope([&] {
      const Gprs own = gprs(let(coerce(value, pred), "a condition", where));
      *this << s_and_b64(own, own, exec, {}, where);
      *this << s_andn2_b64(to, to, exec, {}, where);
      *this << s_or_b64(to, to, own, {}, where);
    });
    return;
  }
  const Expr converted = coerce(value, target.type);
  if (to.file == File::scalar) {
    require_uniform(state_, converted, where);
    note_uniform_write(state_, to, where);
  }
  lower_into(*this, state_, to, converted, where);
}

void Builder::if_(const Expr& condition, const Body& then, const Body& otherwise, Location where) {
  scope([&] { if_(condition_of(*this, state_, condition, where), then, otherwise, where); });
}

void Builder::while_(const Expr& condition, const Body& body, Location where) {
  while_([&] { return condition_of(*this, state_, condition, where); }, body, where);
}

void Builder::do_while(const Body& body, const Expr& condition, Location where) {
  do_while(body, [&] { return condition_of(*this, state_, condition, where); }, where);
}

void Builder::break_if(const Expr& condition, Location where) {
  scope([&] { break_if(condition_of(*this, state_, condition, where), where); });
}

void Builder::for_(const Expr& first, const Expr& end, const Expr& step,
                   const std::function<void(Reg)>& body, Location where) {
  scope([&] {
    const Loop loop(first, end, step);
    const auto is_shared = [&](const Expr& bound) {
      return !is_float(bound.type()) && is_uniform(state_, bound, where);
    };
    if (is_shared(first) && is_shared(end) && is_shared(step)) {
      uniform_for(*this, state_, loop, body, where);
      return;
    }
    const Reg index = let(loop.first(), "i", where);
    const auto iteration = [&] {
      body(index);
      set(index, loop.next(index), where);
    };
    while_(loop.goes_on(index), iteration, where);
  });
}

}  // namespace warpsmith::amdgcn
