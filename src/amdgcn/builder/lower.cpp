// Turns an expression into instructions: operands first, left to right. A subexpression that is
// used twice is computed once, and its registers are freed after its last use. Uniform
// subexpressions are computed in SGPRs, where the scalar unit has their operators.
#include <algorithm>
#include <deque>
#include <unordered_map>

#include "amdgcn/builder/operator_code.hpp"
#include "amdgcn/builder/rewrite.hpp"
#include "amdgcn/builder/scalar_code.hpp"
#include "amdgcn/builder/uniform.hpp"
#include "support/expr/constants.hpp"

namespace warpsmith::amdgcn {
namespace {

// With fewer free SGPRs than this, they are left for the lane masks that nothing else can hold.
constexpr int spare_sgprs = 16;

class Lowering {
 public:
  Lowering(Builder& k, KernelState& kernel, Location where)
      : k(k), kernel_(kernel), where_(where), vector_(k, kernel, where), scalar_(k, where) {}

  void into(Gprs target, const ExprNode& whole) {
    const ExprNode& root = final_form(whole);
    if (root.as<Operation>() == nullptr) {
      move(target, source_of(root));
      return;
    }
    const std::vector<const ExprNode*> order = operations_of(root);
    for (const ExprNode* node : order) {
      defer_condition(*node);
    }
    for (const ExprNode* node : order) {
      Part& part = parts_[node];
      part.is_deferred = part.is_deferred && suits_scalar_unit(*node, std::nullopt);
      if (!part.is_deferred) {
        compute(*node, node == &root ? std::optional(target) : std::nullopt);
      }
    }
  }

 private:
  struct Part {
    const ExprNode* form = nullptr;
    std::vector<const ExprNode*> operands;  // In their final forms.
    int uses = 0;
    bool is_uniform = false;
    bool is_deferred = false;  // Whether the operation that uses it also computes it.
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

  // Lists each operation after its operands, and fills in the parts.
  std::vector<const ExprNode*> operations_of(const ExprNode& root) {
    std::vector<const ExprNode*> order;
    std::vector<const ExprNode*> pending = {&root};
    while (!pending.empty()) {
      Part& top = parts_[pending.back()];
      const std::vector<Expr>& operands = pending.back()->as<Operation>()->operands;
      if (top.operands.size() == operands.size()) {
        top.is_uniform = std::ranges::all_of(
            top.operands, [&](const ExprNode* operand) { return parts_[operand].is_uniform; });
        order.push_back(pending.back());
        pending.pop_back();
        continue;
      }
      const ExprNode& source = final_form(operands[top.operands.size()].node());
      top.operands.push_back(&source);
      Part& part = parts_[&source];
      if (source.as<Operation>() == nullptr) {
        part.is_uniform = is_uniform_leaf(kernel_, source, where_);
      } else if (part.uses++ == 0) {
        pending.push_back(&source);
      }
    }
    return order;
  }

  // A scalar comparison that comes directly before its `select` can pass its result in scc.
  void defer_condition(const ExprNode& node) {
    const Part& part = parts_[&node];
    if (node.as<Operation>()->op == Operator::select && part.is_uniform) {
      const auto* condition = part.operands[0]->as<Operation>();
      Part& tested = parts_[part.operands[0]];
      tested.is_deferred = condition != nullptr && is_comparison(condition->op) && tested.uses == 1;
    }
  }

  bool suits_scalar_unit(const ExprNode& node, std::optional<Gprs> target) {
    const Part& part = parts_[&node];
    if (!part.is_uniform || !has_scalar_form(*node.as<Operation>(), node.type)) {
      return false;
    }
    int in_sgprs = 0;
    for (const ExprNode* operand : part.operands) {
      const Input source = operand->type == pred ? Input(0) : source_of(*operand);
      if (source.is_in_vgprs()) {
        return false;
      }
      in_sgprs += source.registers ? 1 : 0;
    }
    if (target && target->file == File::vgpr && in_sgprs <= 1) {
      return false;  // A vector instruction can read one SGPR, which saves the copy.
    }
    return kernel_.allocator.free_count(File::scalar) >= spare_sgprs;
  }

  // The node's operands must already be computed, unless they are deferred.
  void compute(const ExprNode& node, std::optional<Gprs> target) {
    const bool is_scalar = suits_scalar_unit(node, target);
    Part& part = parts_[&node];
    if (parts_[part.operands[0]].is_deferred) {
      compute(*part.operands[0], is_scalar ? std::optional(scc) : std::nullopt);
    }
    std::vector<Input> sources;
    sources.reserve(part.operands.size());
    for (const ExprNode* operand : part.operands) {
      sources.push_back(source_of(*operand));
    }
    const auto emit = [&](Gprs to) {
      const Operation& operation = *node.as<Operation>();
      if (is_scalar) {
        k.scope([&] { scalar_.compute(to, node.type, operation, sources); });
      } else {
        k.scope([&] { vector_.compute(to, node.type, operation, sources); });
      }
      part.registers = to;
    };
    if (!target) {
      emit(temporary(node.type, is_scalar));
    } else if (can_write(*target, node.type, is_scalar)) {
      emit(*target);
    } else {
      k.scope([&] {
        emit(temporary(node.type, is_scalar));
        move(*target, source_of(node));
      });
      part.registers = target;
    }
    release_operands(part);
  }

  static bool can_write(Gprs target, Type type, bool is_scalar) {
    if (type == pred) {
      return is_scalar || !is_scc(target);
    }
    return is_scalar == (target.file == File::scalar);
  }

  Gprs temporary(Type type, bool is_scalar) {
    return is_scalar ? scalar_.temporary(words_of(type)) : vector_.temporary(type);
  }

  void move(Gprs to, const Input& from) {
    if (is_scc(to)) {
      scalar_.test(from);
    } else if (to.file == File::scalar && !from.is_mask) {
      scalar_.move(to, from);
    } else {
      vector_.move(to, from);
    }
  }

  void release_operands(const Part& user) {
    for (const ExprNode* operand : user.operands) {
      Part& part = parts_[operand];
      if (part.registers && --part.uses == 0 && !is_scc(*part.registers)) {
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
      return home_of(kernel_, *reg, where_);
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
  OperatorCode vector_;
  ScalarCode scalar_;
  std::deque<Expr> rewrites_;
  std::unordered_map<const ExprNode*, Part> parts_;
};

}  // namespace

void lower_into(Builder& k, KernelState& kernel, Gprs target, const Expr& value, Location where) {
  k.scope([&] { Lowering(k, kernel, where).into(target, value.node()); });
}

}  // namespace warpsmith::amdgcn
