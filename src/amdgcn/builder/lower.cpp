// Turns an expression into instructions: operands first, left to right. A subexpression that is
// used twice is computed once, and its registers are freed after its last use.
#include <deque>
#include <unordered_map>

#include <fmt/core.h>

#include "amdgcn/builder/operator_code.hpp"
#include "amdgcn/builder/rewrite.hpp"
#include "support/expr/constants.hpp"
#include "support/expr/loop.hpp"

namespace warpsmith::amdgcn {
namespace {

class Lowering {
 public:
  Lowering(Builder& k, KernelState& kernel, Location where)
      : k(k), kernel_(kernel), where_(where), code_(k, kernel, where) {}

  void into(Gprs target, const ExprNode& whole) {
    const ExprNode& node = final_form(whole);
    count_uses(node);
    if (node.as<Operation>() == nullptr) {
      code_.move(target, source_of(node));
      return;
    }
    std::vector<std::pair<const ExprNode*, std::size_t>> pending = {{&node, 0}};
    while (!pending.empty()) {
      auto& [top, next] = pending.back();
      const std::vector<Expr>& operands = top->as<Operation>()->operands;
      if (next == operands.size()) {
        compute(*top, top == &node ? target : code_.temporary(top->type));
        pending.pop_back();
        continue;
      }
      const ExprNode& source = final_form(operands[next++].node());
      if (source.as<Operation>() != nullptr && !parts_[&source].registers) {
        pending.emplace_back(&source, 0);
      }
    }
  }

 private:
  struct Part {
    const ExprNode* form = nullptr;
    int uses = 0;
    std::optional<Gprs> registers;
  };

  const ExprNode& final_form(const ExprNode& node) {
    std::vector<const ExprNode*> replaced;
    const ExprNode* form = &node;
    while (parts_[form].form == nullptr) {
      if (const std::optional<Expr> other = rewritten(*form, kernel_.gpu)) {
        replaced.push_back(form);
        form = &rewrites_.emplace_back(*other).node();
      } else {
        parts_[form].form = form;
      }
    }
    form = parts_[form].form;
    for (const ExprNode* earlier : replaced) {
      parts_[earlier].form = form;
    }
    return *form;
  }

  void count_uses(const ExprNode& whole) {
    std::vector<const ExprNode*> used = {&whole};
    while (!used.empty()) {
      const ExprNode* node = used.back();
      used.pop_back();
      const auto* operation = node->as<Operation>();
      if (parts_[node].uses++ == 0 && operation != nullptr) {
        for (const Expr& operand : operation->operands) {
          used.push_back(&final_form(operand.node()));
        }
      }
    }
  }

  // The node's operands must already be computed.
  void compute(const ExprNode& node, Gprs to) {
    const Operation& operation = *node.as<Operation>();
    std::vector<Input> sources;
    sources.reserve(operation.operands.size());
    for (const Expr& operand : operation.operands) {
      sources.push_back(source_of(final_form(operand.node())));
    }
    k.scope([&] { code_.compute(to, node.type, operation, sources); });
    parts_[&node].registers = to;
    for (const Expr& operand : operation.operands) {
      Part& part = parts_[&final_form(operand.node())];
      if (--part.uses == 0 && part.registers) {
        k.release(*part.registers, where_);
      }
    }
  }

  Input source_of(const ExprNode& node) {
    const std::optional<Gprs>& computed = parts_[&node].registers;
    Input source = computed ? Input(*computed) : leaf(node);
    source.is_mask = node.type == pred;
    return source;
  }

  Input leaf(const ExprNode& node) const {
    if (const auto* reg = node.as<Reg>()) {
      return k.gprs(*reg, where_);
    }
    if (const std::optional<std::uint64_t> bits = bits_of(node)) {
      const bool is_extended = is_signed(node.type);
      const std::uint64_t word = is_extended ? *node.as<std::int64_t>() : *bits;
      return {node.type == pred ? 0 - word : word, words_of(node.type)};
    }
    require_device_value(node, where_);
    throw Error(FindingKind::type, "a PTX special register or variable cannot be used in AMDGCN",
                where_);
  }

  Builder& k;
  KernelState& kernel_;
  Location where_;
  OperatorCode code_;
  std::deque<Expr> rewrites_;
  std::unordered_map<const ExprNode*, Part> parts_;
};

void lower_into(Builder& k, KernelState& kernel, Gprs target, const Expr& value, Location where) {
  k.scope([&] { Lowering(k, kernel, where).into(target, value.node()); });
}

// Returns the condition as a lane mask, which can be used to narrow `exec`.
Gprs mask_of(Builder& k, const Expr& condition, Location where) {
  const Expr predicate = coerce(condition, pred);
  const auto* reg = predicate.node().as<Reg>();
  return k.gprs(reg != nullptr ? *reg : k.let(predicate, "a condition", where), where);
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
  if (to.file != File::vgpr) {
    throw Error(
        FindingKind::type,
        "this value is in SGPRs, which all lanes share; make a copy with let() and set that",
        where);
  }
  lower_into(*this, state_, to, coerce(value, target.type), where);
}

void Builder::if_(const Expr& condition, const Body& then, const Body& otherwise, Location where) {
  scope([&] { if_(mask_of(*this, condition, where), then, otherwise, where); });
}

void Builder::while_(const Expr& condition, const Body& body, Location where) {
  while_([&] { return mask_of(*this, condition, where); }, body, where);
}

void Builder::do_while(const Body& body, const Expr& condition, Location where) {
  do_while(body, [&] { return mask_of(*this, condition, where); }, where);
}

void Builder::break_if(const Expr& condition, Location where) {
  scope([&] { break_if(mask_of(*this, condition, where), where); });
}

void Builder::for_(const Expr& first, const Expr& end, const Expr& step,
                   const std::function<void(Reg)>& body, Location where) {
  scope([&] {
    const Loop loop(first, end, step);
    const Reg index = let(loop.first(), "i", where);
    const auto iteration = [&] {
      body(index);
      set(index, loop.next(index), where);
    };
    while_(loop.goes_on(index), iteration, where);
  });
}

}  // namespace warpsmith::amdgcn
