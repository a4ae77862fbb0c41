// Turns an expression into instructions: one for each operator, operands first, left to right.
#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <unordered_map>

#include "ptx/builder/state.hpp"
#include "support/bits.hpp"
#include "support/expr/constants.hpp"
#include "support/expr/narrow_floats.hpp"
#include "support/expr/pairs.hpp"

namespace warpsmith::ptx {
namespace {

// The type for an instruction that only moves bits.
Type as_bits(Type type) {
  return type == pred ? pred : bits_type(size_of(type));
}

// `narrowest` is u8 or s8, and selects the signedness.
Type integer_as_wide_as(Type type, Type narrowest) {
  const int doublings = std::countr_zero(static_cast<unsigned>(size_of(type)));
  return static_cast<Type>(static_cast<int>(narrowest) + doublings);
}

Type as_number(Type type) {
  return is_bits(type) && type != b128 ? integer_as_wide_as(type, u8) : type;
}

Mod comparison(Operator op, Type type) {
  constexpr std::array modifiers = {Mod::eq, Mod::ne, Mod::lt, Mod::le, Mod::gt, Mod::ge};
  if (op == Operator::not_equal && is_float(type)) {
    return Mod::neu;  // As in C++, NaN differs from everything.
  }
  return modifiers.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Operator::equal));
}

// PTX has no 8-bit `mov`.
Mnemonic move_of(Type type) {
  return size_of(type) == 1 ? cvt[u8][u8] : mov[moved_type(type)];
}

Mnemonic conversion(Type to, Type from) {
  if (is_bit_cast(to, from)) {
    return move_of(as_bits(to));
  }
  Mod rounding = Mod::none;
  if (is_float(to) && (!is_float(from) || size_of(to) <= size_of(from))) {
    rounding = Mod::rn;
  } else if (is_float(from) && !is_float(to)) {
    rounding = Mod::rzi;
  }
  return cvt[rounding][as_number(to)][as_number(from)];
}

Mnemonic mnemonic_for(const Operation& operation, Type result) {
  const Type bits = as_bits(operation.operand_type);
  const Type number = as_number(operation.operand_type);
  // An explicit .rn keeps ptxas from fusing a multiply with an add.
  const Mod rounding = is_float(number) ? Mod::rn : Mod::none;
  switch (operation.op) {
    case Operator::add:
      return add[rounding][number];
    case Operator::subtract:
      return sub[rounding][number];
    case Operator::multiply:
      return mul[is_float(number) ? Mod::rn : Mod::lo][number];
    case Operator::divide:
      return div[rounding][number];
    case Operator::remainder:
      return rem[number];
    case Operator::min:
      return min[number];
    case Operator::max:
      return max[number];
    case Operator::bit_and:
      return and_[bits];
    case Operator::bit_or:
      return or_[bits];
    case Operator::bit_xor:
      return xor_[bits];
    case Operator::bit_not:
      return not_[bits];
    case Operator::shift_left:
      return shl[bits];
    case Operator::shift_right:
      return shr[number];
    case Operator::negate:
      return neg[is_float(number) ? number : integer_as_wide_as(number, s8)];
    case Operator::select:
      return selp[moved_type(result)];
    case Operator::cast:
      return conversion(result, operation.operand_type);
    case Operator::fma:
      return fma.rn[number];
    case Operator::abs:
      return abs[number];
    case Operator::sqrt:
      return sqrt.approx.ftz.f32;
    case Operator::rsqrt:
      return rsqrt.approx.ftz.f32;
    case Operator::rcp:
      return rcp.approx.ftz.f32;
    case Operator::exp2:
      return ex2.approx.ftz.f32;
    case Operator::log2:
      return lg2.approx.ftz.f32;
    default:
      return setp[comparison(operation.op, number)][number];
  }
}

// ptxas turns a `div` and a `rem` of the same operands into a full division, even by 32.
std::optional<Expr> as_shift_or_mask(const Operation& operation) {
  const bool divides = operation.op == Operator::divide || operation.op == Operator::remainder;
  if (!divides || !is_unsigned(as_number(operation.operand_type))) {
    return std::nullopt;
  }
  const auto* constant = operation.operands[1].node().as<std::int64_t>();
  const auto divisor = static_cast<std::uint64_t>(constant != nullptr ? *constant : 0);
  if (!std::has_single_bit(divisor)) {
    return std::nullopt;
  }
  const Expr& dividend = operation.operands[0];
  return operation.op == Operator::divide ? dividend >> std::countr_zero(divisor)
                                          : dividend & (divisor - 1);
}

bool is_byte_float_cast(const Operation& operation, Type result) {
  const auto [low, high] = std::minmax(result, operation.operand_type);
  return operation.op == Operator::cast && low == f32 && is_byte_float(high);
}

// Before sm_90, bf16x2 has `fma` but no `add`, `sub` or `mul`. Adding -0 keeps the sign of a zero.
std::optional<Expr> as_bf16x2_fma(Operator op, const Expr& a, const Expr& b) {
  switch (op) {
    case Operator::add:
      return math::fma(a, 1, b);
    case Operator::subtract:
      return math::fma(b, -1, a);
    case Operator::multiply:
      return math::fma(a, b, -0.0);
    default:
      return std::nullopt;
  }
}

std::optional<Expr> rewritten_for_pair(const Operation& operation, Type type, int sm) {
  const Operator op = operation.op;
  const Expr& a = operation.operands.front();
  const Expr& b = operation.operands.back();
  if (op == Operator::pack) {
    const bool is_missing = operation.operand_type == f32 && sm < 80;
    return is_missing ? std::optional(pack(type, cast(half_of(type), a), b)) : std::nullopt;
  }
  const bool needs_sm_80 = type == bf16x2 || op == Operator::min || op == Operator::max;
  if (op == Operator::divide || (needs_sm_80 && sm < 80)) {
    return by_halves(operation);
  }
  return type == bf16x2 && sm < 90 ? as_bf16x2_fma(op, a, b) : std::nullopt;
}

// Rewrites an operation that the target has no suitable instruction for. Returns nothing otherwise.
std::optional<Expr> rewritten(const Operation& operation, Type result, int sm) {
  const Type type = operation.operand_type;
  if (operation.op == Operator::cast) {
    const Type narrow = type == f32 ? result : type;
    const bool has_cvt = sm >= 89 && (narrow == e4m3 || narrow == e5m2);
    const bool is_missing = (is_byte_float_cast(operation, result) && !has_cvt) ||
                            (type == bf16 && result == f32 && sm < 90) ||
                            (type == f32 && result == bf16 && sm < 80);
    return is_missing ? std::optional(cast_by_bits(result, operation.operands[0])) : std::nullopt;
  }
  if (is_pair(result) && operation.op != Operator::select) {
    return rewritten_for_pair(operation, result, sm);
  }
  if (is_narrow_float(type) && operation.op != Operator::select &&
      (operation.op == Operator::divide || sm < (type == f16 ? 80 : 90))) {
    return through_f32(operation, result);
  }
  return as_shift_or_mask(operation);
}

bool is_immediate(const ExprNode& source, const Operation& operation) {
  const bool is_constant = source.as<std::int64_t>() != nullptr || source.as<double>() != nullptr;
  const bool is_condition = operation.op == Operator::select && source.type == pred;
  return is_constant && !is_condition && operation.op != Operator::cast &&
         !is_narrow_float(source.type) && !is_pair(source.type);
}

class Lowering {
 public:
  Lowering(FunctionState& kernel, Location where) : kernel_(kernel), where_(where) {}

  // Only the last instruction writes `target`, so the expression may read it.
  void into(Reg target, const ExprNode& whole) {
    std::vector<Pending> pending = {{target, &final_form(whole)}};
    while (!pending.empty()) {
      Pending& top = pending.back();
      const auto* operation = top.node->as<Operation>();
      if (operation == nullptr || top.next == operation->operands.size()) {
        emit(top.target, *top.node);
        pending.pop_back();
        continue;
      }
      const ExprNode& source = operation->operands[top.next++].node();
      if (!is_immediate(source, *operation) && source.as<Reg>() == nullptr &&
          !computed_.contains(&source)) {
        const Reg result = kernel_.add_registers(source.type, {}, {}, where_);
        computed_[&source] = result;
        pending.push_back({result, &final_form(source)});
      }
    }
  }

  Reg in_register(const ExprNode& node) {
    if (const auto* reg = node.as<Reg>()) {
      return *reg;
    }
    const Reg result = kernel_.add_registers(node.type, {}, {}, where_);
    into(result, node);
    return result;
  }

 private:
  // A node whose first `next` operands are ready.
  struct Pending {
    Reg target;
    const ExprNode* node;
    std::size_t next = 0;
  };

  const ExprNode& final_form(const ExprNode& node) {
    const ExprNode* form = &node;
    while (const auto* operation = form->as<Operation>()) {
      const auto other = rewritten(*operation, form->type, kernel_.dialect().target.sm());
      if (!other) {
        break;
      }
      form = &rewrites_.emplace_back(*other).node();
    }
    return *form;
  }

  Reg register_of(const ExprNode& source) const {
    const auto* reg = source.as<Reg>();
    return reg != nullptr ? *reg : computed_.at(&source);
  }

  void emit(Reg target, const ExprNode& node) {
    const auto* operation = node.as<Operation>();
    if (operation == nullptr) {
      kernel_.emit(move_of(node.type)(target, leaf(node), where_));
      return;
    }
    if (is_byte_float_cast(*operation, node.type)) {
      convert_fp8(target, node.type, register_of(operation->operands[0].node()));
      return;
    }
    std::vector<Operand> operands;
    operands.reserve(4);
    operands.emplace_back(target);
    for (const Expr& source : operation->operands) {
      const ExprNode& value = source.node();
      operands.push_back(is_immediate(value, *operation) ? leaf(value) : register_of(value));
    }
    if (is_packing(operation->op)) {
      pack_or_unpack(*operation, node.type, operands);
      return;
    }
    if (operation->op == Operator::select) {  // `selp` takes the condition last.
      std::rotate(operands.begin() + 1, operands.begin() + 2, operands.end());
    }
    kernel_.emit({mnemonic_for(*operation, node.type), operands, where_});
  }

  // `operands` starts with the destination. `cvt` takes the high half first, and `mov` the low.
  void pack_or_unpack(const Operation& operation, Type result,
                      const std::vector<Operand>& operands) {
    const Operand& to = operands[0];
    if (operation.op == Operator::low_half) {
      kernel_.emit(mov.b32({to, sink}, operands[1], where_));
    } else if (operation.op == Operator::high_half) {
      kernel_.emit(mov.b32({sink, to}, operands[1], where_));
    } else if (operation.operand_type == f32) {
      kernel_.emit(cvt.rn[result][f32](to, operands[2], operands[1], where_));
    } else {
      kernel_.emit(mov.b32(to, {operands[1], operands[2]}, where_));
    }
  }

  // The fp8 instructions only convert pairs of values.
  void convert_fp8(Reg target, Type to, Reg from) {
    const Mod pairs = (to == f32 ? from.type : to) == e4m3 ? Mod::e4m3x2 : Mod::e5m2x2;
    const Reg pair = kernel_.add_registers(b16, {}, {}, where_);
    if (to != f32) {
      kernel_.emit(cvt.rn.satfinite[pairs][f32](pair, from, from, where_));
      kernel_.emit(cvt.u8.u16(target, pair, where_));
      return;
    }
    const Reg halves = kernel_.add_registers(b32, {}, {}, where_);
    kernel_.emit(cvt.u16.u8(pair, from, where_));
    kernel_.emit(cvt.rn[f16x2][pairs](halves, pair, where_));
    kernel_.emit(cvt.u16.u32(pair, halves, where_));
    kernel_.emit(cvt.f32.f16(target, pair, where_));
  }

  Operand leaf(const ExprNode& node) const {
    require_device_value(node, kernel_.blame(where_));
    if (is_narrow_float(node.type) && node.as<double>() != nullptr) {
      return *bits_of(node);
    }
    return std::visit(
        []<class T>(const T& value) -> Operand {
          if constexpr (std::convertible_to<T, Operand>) {
            return value;
          } else {
            return sink;
          }
        },
        node.value);
  }

  FunctionState& kernel_;
  Location where_;
  std::deque<Expr> rewrites_;
  std::unordered_map<const ExprNode*, Reg>
      computed_;  // A subexpression used twice is computed once.
};

}  // namespace

void lower_into(FunctionState& kernel, Reg target, const Expr& value, Location where) {
  Lowering(kernel, where).into(target, coerce(value, target.type).node());
}

Guard lower_condition(FunctionState& kernel, const Expr& condition, Location where) {
  const Expr predicate = coerce(condition, pred);
  const ExprNode* node = &predicate.node();
  bool is_negated = false;
  while (node->as<Operation>() != nullptr && node->as<Operation>()->op == Operator::bit_not) {
    node = &node->as<Operation>()->operands[0].node();
    is_negated = !is_negated;
  }
  return {Lowering(kernel, where).in_register(*node), is_negated};
}

}  // namespace warpsmith::ptx
