#include "amdgcn/builder/operator_code.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fmt/core.h>

namespace warpsmith::amdgcn {
namespace {

std::string shift_for(Operator op, Type type) {
  const int width = 32 * words_of(type);
  if (op == Operator::shift_left) {
    return fmt::format("v_lshlrev_b{}", width);
  }
  return fmt::format("v_{}{}", is_signed(type) ? "ashrrev_i" : "lshrrev_b", width);
}

}  // namespace

std::string suffix_of(Type type) {
  if (is_float(type)) {
    return std::string(to_string(type));
  }
  return fmt::format("{}{}", is_signed(type) ? 'i' : 'u', 32 * words_of(type));
}

std::string_view verb_of(Operator op) {
  static const std::map<Operator, std::string_view> verbs = {
      {Operator::add, "add"},   {Operator::subtract, "sub"}, {Operator::multiply, "mul"},
      {Operator::min, "min"},   {Operator::max, "max"},      {Operator::bit_and, "and"},
      {Operator::bit_or, "or"}, {Operator::bit_xor, "xor"},  {Operator::fma, "fma"},
      {Operator::sqrt, "sqrt"}, {Operator::rsqrt, "rsq"},    {Operator::rcp, "rcp"},
      {Operator::exp2, "exp"},  {Operator::log2, "log"}};
  return verbs.at(op);
}

bool Input::is_in_vgprs() const {
  return registers && registers->file == File::vgpr;
}

bool Input::is_inline() const {
  const auto word = static_cast<std::int32_t>(bits);
  const bool is_small = words == 1 ? word >= -16 && word <= 64 : bits == 0;
  return !registers && is_small;
}

Input Input::half(int index) const {
  return registers ? Input((*registers)[index]) : Input(bits >> (32 * index) & 0xFFFF'FFFFU);
}

Input Input::negated() const {
  Input other = *this;
  other.is_negated = !is_negated;
  return other;
}

Value Input::value() const {
  const Value plain = registers ? Value(*registers) : as_bits(static_cast<std::int32_t>(bits));
  return is_negated ? neg(plain) : plain;
}

Gprs OperatorCode::temporary(Type type) {
  return type == pred ? k.sgprs(2, "an expression", where_)
                      : k.vgprs(words_of(type), "an expression", where_);
}

void OperatorCode::move(Gprs to, const Input& from) {
  if (to.file == File::scalar) {
    k << s_mov_b64(to, from.value(), {}, where_);
    return;
  }
  for (int i = 0; i < to.count; ++i) {
    const Input word = from.half(i);
    if (!word.is_in_vgprs() || word.registers->first != to.first + i) {
      k << v_mov_b32(to[i], word.value(), {}, where_);
    }
  }
}

void OperatorCode::emit(const std::string& mnemonic, const std::vector<Value>& results,
                        std::vector<Input> sources, const Modifiers& with) {
  k.scope([&] {
    const auto load = [&](Input& source) {
      source.registers = [&] {
        const Gprs copy = k.vgprs(source.words, "an operand", where_);
        move(copy, source);
        return copy;
      }();
    };
    const auto as_call = [&] {
      Call call = Mnemonic(mnemonic)(with, where_);
      call.operands = results;
      std::ranges::transform(sources, std::back_inserter(call.operands), &Input::value);
      return call;
    };
    // A literal has only 32 bits.
    for (Input& source : sources) {
      if (!source.registers && source.words > 1 && !source.is_mask && !source.is_inline()) {
        load(source);
      }
    }
    for (std::size_t i = sources.size(); i-- > 0;) {
      const bool may_move = !sources[i].is_in_vgprs() && !sources[i].is_mask;
      if (may_move && !sources[i].is_inline() && !is_accepted(as_call(), kernel_)) {
        load(sources[i]);
      }
    }
    k << as_call();
  });
}

void OperatorCode::extend(Gprs to, const Input& from, Type type) {
  if (size_of(type) >= 4) {
    move(to, from);
  } else {
    emit(is_signed(type) ? "v_bfe_i32" : "v_bfe_u32", {to},
         {from, 0, size_of(type) == 1 ? 8U : 16U});
  }
}

void OperatorCode::compute(Gprs to, Type result, const Operation& operation,
                           std::vector<Input> sources) {
  const Operator op = operation.op;
  const Type type = operation.operand_type;
  // The short encodings take an SGPR or a literal only as their first source.
  if (is_commutative(op) && sources[0].is_in_vgprs()) {
    std::swap(sources[0], sources[1]);
  }
  if (type == pred) {
    compute_masks(to, op, sources);
  } else if (op == Operator::select) {
    for (int i = 0; i < to.count; ++i) {
      emit("v_cndmask_b32", {to[i]}, {sources[2].half(i), sources[1].half(i), sources[0]});
    }
  } else if (op == Operator::cast) {
    convert(to, result, type, sources[0]);
  } else if (is_comparison(op)) {
    compare(to, op, type, sources);
  } else if (op == Operator::pack) {
    pack(to, result, type, sources[0], sources[1]);
  } else if (type == f16x2) {
    compute_f16x2(to, op, sources);
  } else if (is_float(type)) {
    compute_reals(to, op, type, sources);
  } else if (op == Operator::fma) {
    emit(type == s32 ? "v_mad_i64_i32" : "v_mad_u64_u32", {to, temporary(pred)}, sources);
  } else if (size_of(type) == 8) {
    compute_pairs(to, op, type, sources.front(), sources.back());
  } else {
    compute_words(to, op, type, sources.front(), sources.back());
  }
}

void OperatorCode::compute_masks(Gprs to, Operator op, const std::vector<Input>& sources) {
  if (op == Operator::bit_not) {
    k << s_andn2_b64(to, exec, sources[0].value(), {}, where_);
  } else {
    emit(fmt::format("s_{}_b64", verb_of(op)), {to}, sources);
  }
}

void OperatorCode::compare(Gprs to, Operator op, Type type, const std::vector<Input>& sources) {
  const std::array relations = {"eq", is_float(type) ? "neq" : "ne", "lt", "le", "gt", "ge"};
  const char* relation = relations.at(static_cast<int>(op) - static_cast<int>(Operator::equal));
  emit(fmt::format("v_cmp_{}_{}", relation, suffix_of(type)), {to}, sources);
}

void OperatorCode::convert(Gprs to, Type result, Type type, const Input& from) {
  if (result == bf16 && type == f32) {
    emit("v_cvt_pk_bf16_f32", {to}, {from, 0});
  } else if ((is_float(result) || is_float(type)) && !is_bit_cast(result, type)) {
    emit(fmt::format("v_cvt_{}_{}", suffix_of(result), suffix_of(type)), {to}, {from});
  } else if (to.count == 1) {
    extend(to, from.half(0), result);
  } else {
    move(to[0], from.half(0));
    if (is_signed(type)) {
      emit("v_ashrrev_i32", {to[1]}, {31, to[0]});
    } else {
      move(to[1], 0);
    }
  }
}

void OperatorCode::compute_words(Gprs to, Operator op, Type type, const Input& a, const Input& b) {
  if (op == Operator::bit_not) {
    emit("v_not_b32", {to}, {a});
  } else if (is_bitwise(op)) {
    emit(fmt::format("v_{}_b32", verb_of(op)), {to}, {a, b});
  } else if (is_shift(op)) {
    emit(shift_for(op, type), {to}, {b, a});
  } else if (op == Operator::multiply) {
    emit("v_mul_lo_u32", {to}, {a, b});
  } else {
    const bool has_sign = op == Operator::min || op == Operator::max;
    emit(fmt::format("v_{}_{}", verb_of(op), suffix_of(has_sign ? type : u32)), {to}, {a, b});
  }
  extend(to, to, type);
}

void OperatorCode::compute_pairs(Gprs to, Operator op, Type type, const Input& a, const Input& b) {
  if (is_bitwise(op)) {
    compute_words(to[0], op, u32, a.half(0), b.half(0));
    compute_words(to[1], op, u32, a.half(1), b.half(1));
  } else if (op == Operator::shift_left || op == Operator::shift_right) {
    emit(shift_for(op, type), {to}, {b, a});
  } else if (op == Operator::divide) {
    divide_pairs(to, a, b);
  } else if (op == Operator::multiply) {
    const Gprs cross = temporary(u64);
    emit("v_mul_lo_u32", {cross[0]}, {a.half(0), b.half(1)});
    emit("v_mul_lo_u32", {cross[1]}, {a.half(1), b.half(0)});
    emit("v_mad_u64_u32", {to, temporary(pred)}, {a.half(0), b.half(0), {0, 2}});
    emit("v_add3_u32", {to[1]}, {to[1], cross[0], cross[1]});
  } else {
    Input carry = temporary(pred);
    carry.is_mask = true;
    const bool adds = op == Operator::add;
    emit(adds ? "v_add_co_u32" : "v_sub_co_u32", {to[0], carry.value()}, {a.half(0), b.half(0)});
    emit(adds ? "v_addc_co_u32" : "v_subb_co_u32", {to[1], carry.value()},
         {a.half(1), b.half(1), carry});
  }
}

// Long division: each iteration shifts a dividend bit out and a quotient bit in.
void OperatorCode::divide_pairs(Gprs to, const Input& a, const Input& b) {
  const Regs state = k.regs(u64, 3, "a division", where_);
  const Reg quotient = state[0];
  const Reg rest = state[1];
  const Reg divisor = state[2];
  move(k.gprs(quotient), a);
  move(k.gprs(divisor), b);
  move(k.gprs(rest), {0, 2});
  const auto iteration = [&](Reg /*bit*/) {
    const Expr more = rest << 1 | quotient >> 63;
    const Reg fits = k.let(more >= divisor || cast(s64, rest) < 0, "fits", where_);
    k.set(rest, more - select(fits, divisor, 0), where_);
    k.set(quotient, quotient << 1 | cast(u64, fits), where_);
  };
  k.for_(0, 64, 1, iteration, where_);
  move(to, k.gprs(quotient));
}

void OperatorCode::pack(Gprs to, Type result, Type type, const Input& low, const Input& high) {
  if (type == f32) {
    emit(result == f16x2 ? "v_cvt_pk_f16_f32" : "v_cvt_pk_bf16_f32", {to}, {low, high});
  } else {
    emit("v_lshl_or_b32", {to}, {high, 16, low});
  }
}

void OperatorCode::compute_f16x2(Gprs to, Operator op, std::vector<Input> sources) {
  // A packed instruction takes no literal, and an inline constant stands for just one half.
  for (Input& source : sources) {
    if (!source.registers && source.bits != 0) {
      const Gprs copy = temporary(f16x2);
      move(copy, source);
      source = copy;
    }
  }
  if (op == Operator::subtract) {
    emit("v_pk_add_f16", {to}, sources, {.neg_hi = {0, 1}, .neg_lo = {0, 1}});
  } else {
    emit(fmt::format("v_pk_{}_f16", verb_of(op)), {to}, sources);
  }
}

void OperatorCode::compute_reals(Gprs to, Operator op, Type type,
                                 const std::vector<Input>& sources) {
  if (op == Operator::divide) {
    divide_reals(to, type, sources[0], sources[1]);
  } else if (op == Operator::subtract && type == f64) {
    emit("v_add_f64", {to}, {sources[0], sources[1].negated()});
  } else {
    emit(fmt::format("v_{}_{}", verb_of(op), suffix_of(type)), {to}, sources);
  }
}

// This is the hardware's standard sequence for a correctly rounded quotient. It passes a flag in
// vcc.
void OperatorCode::divide_reals(Gprs to, Type type, const Input& a, const Input& b) {
  const auto step = [&](std::string_view verb, const std::vector<Input>& sources,
                        std::optional<Gprs> flag = {}) {
    const Gprs result = temporary(type);
    std::vector<Value> results = {result};
    if (flag) {
      results.emplace_back(*flag);
    }
    emit(fmt::format("v_{}_{}", verb, suffix_of(type)), results, sources);
    return Input(result);
  };
  const Input numerator = temporary(type);
  const Input denominator = temporary(type);
  const Gprs saved = temporary(pred);
  move(*numerator.registers, a);
  move(*denominator.registers, b);
  move(saved, vcc);
  const Input one(encode_float(type, 1), words_of(type));
  const Input below = step("div_scale", {denominator, denominator, numerator}, vcc);
  const Input above = step("div_scale", {numerator, denominator, numerator}, vcc);
  Input inverse = step("rcp", {below});
  for (int i = 0; i < words_of(type); ++i) {
    inverse = step("fma", {step("fma", {below.negated(), inverse, one}), inverse, inverse});
  }
  Input quotient = step("mul", {above, inverse});
  if (type == f32) {
    quotient = step("fma", {step("fma", {below.negated(), quotient, above}), inverse, quotient});
  }
  const Input error = step("fma", {below.negated(), quotient, above});
  emit("v_div_fixup_" + suffix_of(type), {to},
       {step("div_fmas", {error, inverse, quotient}), denominator, numerator});
  move(vcc, saved);
}

}  // namespace warpsmith::amdgcn
