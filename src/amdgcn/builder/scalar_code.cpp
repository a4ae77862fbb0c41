#include "amdgcn/builder/scalar_code.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/core.h>

namespace warpsmith::amdgcn {
namespace {

std::string scalar_shift_for(Operator op, Type type) {
  const int width = 32 * words_of(type);
  if (op == Operator::shift_left) {
    return fmt::format("s_lshl_b{}", width);
  }
  return fmt::format("s_{}{}", is_signed(type) ? "ashr_i" : "lshr_b", width);
}

}  // namespace

bool has_scalar_form(const Operation& operation, Type result) {
  const Operator op = operation.op;
  const Type type = operation.operand_type;
  if (op == Operator::select || (op == Operator::cast && is_bit_cast(result, type))) {
    return true;
  }
  if (is_float(type) || is_float(result) || type == pred || op == Operator::divide) {
    return false;
  }
  return !is_comparison(op) || size_of(type) < 8 || op == Operator::equal ||
         op == Operator::not_equal;
}

Gprs ScalarCode::temporary(int words) {
  return k.sgprs(words, "an expression", where_);
}

void ScalarCode::move(Gprs to, const Input& from) {
  for (int i = 0; i < to.count; ++i) {
    const Input word = from.half(i);
    if (word.is_in_vgprs()) {
      k << v_readfirstlane_b32(to[i], word.value(), {}, where_);
    } else if (!word.registers || word.registers->first != to.first + i) {
      k << s_mov_b32(to[i], word.value(), {}, where_);
    }
  }
}

void ScalarCode::test(const Input& mask) {
  k.scope([&] { k << s_and_b64(temporary(2), mask.value(), exec, {}, where_); });
}

// An instruction has room for one literal, of 32 bits. Moving any other to SGPRs keeps `scc`.
void ScalarCode::emit(const std::string& mnemonic, const std::vector<Value>& results,
                      std::vector<Input> sources) {
  k.scope([&] {
    bool has_literal = false;
    for (Input& source : sources) {
      if (source.registers || source.is_inline()) {
        continue;
      }
      if (has_literal || source.words > 1) {
        const Gprs copy = temporary(source.words);
        move(copy, source);
        source = copy;
      } else {
        has_literal = true;
      }
    }
    Call call = {mnemonic, results, {}, where_};
    std::ranges::transform(sources, std::back_inserter(call.operands), &Input::value);
    k << call;
  });
}

void ScalarCode::extend(Gprs to, const Input& from, Type type) {
  const int width = 8 * size_of(type);
  if (width >= 32) {
    move(to, from);
  } else if (is_signed(type)) {
    emit(fmt::format("s_sext_i32_i{}", width), {to}, {from});
  } else {
    emit("s_and_b32", {to}, {from, (1U << width) - 1});
  }
}

void ScalarCode::compute(Gprs to, Type result, const Operation& operation,
                         const std::vector<Input>& sources) {
  const Operator op = operation.op;
  const Type type = operation.operand_type;
  if (op == Operator::select) {
    select(to, sources);
  } else if (op == Operator::cast) {
    convert(to, result, type, sources[0]);
  } else if (is_comparison(op)) {
    compare(to, op, type, sources);
  } else if (op == Operator::fma) {
    multiply_and_add(to, type, sources);
  } else if (size_of(type) == 8) {
    compute_pairs(to, op, type, sources.front(), sources.back());
  } else {
    compute_words(to, op, type, sources.front(), sources.back());
  }
}

void ScalarCode::compare(Gprs to, Operator op, Type type, const std::vector<Input>& sources) {
  constexpr std::array relations = {"eq", "lg", "lt", "le", "gt", "ge"};
  const char* relation = relations.at(static_cast<int>(op) - static_cast<int>(Operator::equal));
  const std::string suffix = suffix_of(size_of(type) == 8 ? u64 : type);
  emit(fmt::format("s_cmp_{}_{}", relation, suffix), {}, sources);
  if (!is_scc(to)) {
    k << s_cselect_b64(to, exec, 0, {}, where_);
  }
}

void ScalarCode::select(Gprs to, const std::vector<Input>& sources) {
  const Input& condition = sources[0];
  if (!condition.registers || !is_scc(*condition.registers)) {
    test(condition);
  }
  for (int i = 0; i < to.count; ++i) {
    emit("s_cselect_b32", {to[i]}, {sources[1].half(i), sources[2].half(i)});
  }
}

void ScalarCode::convert(Gprs to, Type result, Type type, const Input& from) {
  if (to.count == 1) {
    extend(to, from.half(0), result);
    return;
  }
  move(to[0], from.half(0));
  if (is_signed(type)) {
    emit("s_ashr_i32", {to[1]}, {to[0], 31});
  } else {
    move(to[1], 0);
  }
}

void ScalarCode::compute_words(Gprs to, Operator op, Type type, const Input& a, const Input& b) {
  if (op == Operator::bit_not) {
    emit("s_not_b32", {to}, {a});
  } else if (is_bitwise(op)) {
    emit(fmt::format("s_{}_b32", verb_of(op)), {to}, {a, b});
  } else if (is_shift(op)) {
    emit(scalar_shift_for(op, type), {to}, {a, b});
  } else if (op == Operator::multiply) {
    emit("s_mul_i32", {to}, {a, b});
  } else {
    emit(fmt::format("s_{}_{}", verb_of(op), suffix_of(type)), {to}, {a, b});
  }
  extend(to, to, type);
}

void ScalarCode::compute_pairs(Gprs to, Operator op, Type type, const Input& a, const Input& b) {
  if (is_bitwise(op)) {
    compute_words(to[0], op, u32, a.half(0), b.half(0));
    compute_words(to[1], op, u32, a.half(1), b.half(1));
  } else if (is_shift(op)) {
    emit(scalar_shift_for(op, type), {to}, {a, b});
  } else if (op == Operator::multiply) {
    const Gprs high = temporary(1);
    const Gprs part = temporary(1);
    emit("s_mul_i32", {high}, {a.half(0), b.half(1)});
    emit("s_mul_i32", {part}, {a.half(1), b.half(0)});
    emit("s_add_u32", {high}, {high, part});
    emit("s_mul_hi_u32", {part}, {a.half(0), b.half(0)});
    emit("s_mul_i32", {to[0]}, {a.half(0), b.half(0)});
    emit("s_add_u32", {to[1]}, {high, part});
  } else {
    const bool adds = op == Operator::add;
    emit(adds ? "s_add_u32" : "s_sub_u32", {to[0]}, {a.half(0), b.half(0)});
    emit(adds ? "s_addc_u32" : "s_subb_u32", {to[1]}, {a.half(1), b.half(1)});
  }
}

// Two 32-bit factors and a 64-bit addend, which is often 0.
void ScalarCode::multiply_and_add(Gprs to, Type type, const std::vector<Input>& sources) {
  const auto overlaps_result = [&](const Input& source) {
    return source.registers && registers_of(*source.registers).overlaps(registers_of(to));
  };
  const Input& addend = sources[2];
  const bool is_in_place =
      !addend.registers && addend.bits == 0 && std::ranges::none_of(sources, overlaps_result);
  const Gprs product = is_in_place ? to : temporary(2);
  emit("s_mul_i32", {product[0]}, {sources[0], sources[1]});
  emit("s_mul_hi_" + suffix_of(type), {product[1]}, {sources[0], sources[1]});
  if (!is_in_place) {
    compute_pairs(to, Operator::add, u64, product, addend);
  }
}

}  // namespace warpsmith::amdgcn
