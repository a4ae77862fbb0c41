// The vector ALU's integer and bit operations. Those shared with the scalar ALU are defined there.
#include <algorithm>
#include <cstdlib>

#include "interp/amdgcn/operations.hpp"

namespace warpsmith::interp::gcn {
namespace {

I64 low_24(I32 value) {
  return sign_extended(value, 24);
}

I64 low_24(U32 value) {
  return value & 0xFFFFFFU;
}

template <class T>
void add_tests(OperationTable& table, std::string_view suffix) {
  add_comparisons<T>(table, "v_cmp_", {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"}, suffix);
}

template <class T>
void add_arithmetic(OperationTable& table, std::string_view suffix) {
  const auto add = [&](std::string_view names, Function value) {
    table.add(names, std::move(value), suffix);
  };
  add("v_add", [](T a, T b) { return I64{a} + b; });
  add("v_sub", [](T a, T b) { return I64{a} - b; });
  add("v_subrev", [](T a, T b) { return I64{b} - a; });
  add("v_mul_lo", [](T a, T b) { return static_cast<U64>(a) * static_cast<U64>(b); });
  add("v_min", [](T a, T b) { return std::min(a, b); });
  add("v_max", [](T a, T b) { return std::max(a, b); });
  add("v_min3", [](T a, T b, T c) { return std::min({a, b, c}); });
  add("v_max3", [](T a, T b, T c) { return std::max({a, b, c}); });
  add("v_med3", [](T a, T b, T c) { return std::clamp(c, std::min(a, b), std::max(a, b)); });
  add_tests<T>(table, suffix);
}

// `Half` is the 16-bit type with the same signedness as `T`.
template <class T, class Half>
void add_products(OperationTable& table, const std::string& sign) {
  const std::string of_24 = sign + "32" + sign + "24";
  table.add("v_mul", [](T a, T b) { return low_24(a) * low_24(b); }, of_24);
  table.add("v_mul_hi", [](T a, T b) { return low_24(a) * low_24(b) >> 32U; }, of_24);
  table.add("v_mad", [](T a, T b, T c) { return low_24(a) * low_24(b) + c; }, of_24);
  table.add(
      "v_mad v_mad_legacy", [](Half a, Half b, Half c) { return I64{a} * b + c; }, sign + "16");
  table.add("v_mad", [](Half a, Half b, T c) { return I64{a} * b + c; }, sign + "32" + sign + "16");
  table.add("v_bfe", [](T a, U32 b, U32 c) { return bit_field(a, b, c % 32); }, sign + "32");
}

template <class T, unsigned width>
I64 dot_product(T a, T b, T c) {
  I64 sum = c;
  for (unsigned at = 0; at < 32; at += width) {
    sum += static_cast<I64>(bit_field(a, at, width)) * static_cast<I64>(bit_field(b, at, width));
  }
  return sum;
}

template <unsigned width, bool skips_zeros = false>
I64 sum_of_differences(U32 a, U32 b, U32 c) {
  I64 sum = c;
  for (unsigned at = 0; at < 32; at += width) {
    const I64 reference = bit_field(b, at, width);
    sum += skips_zeros && reference == 0 ? 0 : std::abs(bit_field(a, at, width) - reference);
  }
  return sum;
}

U32 permuted(U32 high, U32 low, U32 selectors) {
  const U64 bytes = U64{high} << 32U | low;
  U32 result = 0;
  for (unsigned at = 0; at < 32; at += 8) {
    const U32 selector = bit_field(selectors, at, 8);
    U64 byte = selector == 12 ? 0 : 0xFF;
    if (selector < 8) {
      byte = bit_field(bytes, 8 * selector, 8);
    } else if (selector < 12) {  // The sign of a 16-bit half.
      byte = bit_field(bytes, 16 * (selector - 8) + 15, 1) * 0xFF;
    }
    result |= static_cast<U32>(byte) << at;
  }
  return result;
}

U32 averaged_bytes(U32 a, U32 b, U32 rounding) {
  U32 result = 0;
  for (unsigned at = 0; at < 32; at += 8) {
    result |= (bit_field(a, at, 8) + bit_field(b, at, 8) + bit_field(rounding, at, 1)) / 2 << at;
  }
  return result;
}

// The truth table's index has the first source as its top bit.
U32 by_truth_table(U32 a, U32 b, U32 c, U32 table) {
  U32 result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    const U32 matches =
        ((row & 4U) != 0 ? a : ~a) & ((row & 2U) != 0 ? b : ~b) & ((row & 1U) != 0 ? c : ~c);
    result |= (table >> row & 1U) != 0 ? matches : 0;
  }
  return result;
}

U32 saturated_byte(I64 value, bool is_signed) {
  return static_cast<U32>(std::clamp<I64>(value, is_signed ? -128 : 0, is_signed ? 127 : 255)) &
         0xFFU;
}

void add_carries(OperationTable& table) {
  const auto add = [&](std::string_view names, auto exact) {
    const auto carries = [exact](U32 a, U32 b, U32 carry) {
      return exact(a, b, carry) >> 32U != 0;
    };
    table.add(names, {exact, carries}, "_co_u32");
  };
  // The forms without a carry-in get 0 as their third input.
  add("v_add v_addc", +[](U32 a, U32 b, U32 carry) { return I64{a} + b + carry; });
  add("v_sub v_subb", +[](U32 a, U32 b, U32 borrow) { return I64{a} - b - borrow; });
  add("v_subrev v_subbrev", +[](U32 a, U32 b, U32 borrow) { return I64{b} - a - borrow; });
  table.add("v_mad_u64_u32", {[](U32 a, U32 b, U64 c) { return U64{a} * b + c; },
                              [](U32 a, U32 b, U64 c) { return U64{a} * b + c < c; }});
  // The carry-out of `v_mad_i64_i32` is bit 64 of the exact sum.
  const auto signed_sum = [](I32 a, I32 b, I64 c) {
    return static_cast<U64>(I64{a} * b) + c;
  };
  table.add("v_mad_i64_i32", {signed_sum, [](I32 a, I32 b, I64 c) { return c < -(I64{a} * b); }});
}

template <class T>
void add_shifts(OperationTable& table, std::string_view width) {
  using Signed = std::make_signed_t<T>;
  table.add("v_lshlrev_b", [](U32 count, T a) { return U64{a} << count % bits_in<T>; }, width);
  table.add("v_lshrrev_b", [](U32 count, T a) { return U64{a} >> count % bits_in<T>; }, width);
  table.add("v_ashrrev_i", [](U32 count, Signed a) { return a >> count % bits_in<T>; }, width);
}

void add_bit_operations(OperationTable& table) {
  table.add("v_cndmask_b32", [](U32 a, U32 b, U32 chosen) { return chosen != 0 ? b : a; });
  table.add("v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", [](U32 a) { return a; });
  table.add("v_ffbh_u32", leading_zeros<U32>);
  table.add("v_bcnt_u32_b32", [](U32 a, U32 b) { return std::popcount(a) + b; });
  // These two get the lane's number as their third input.
  table.add("v_mbcnt_lo_u32_b32",
            [](U32 a, U32 b, U32 lane) { return std::popcount(a & low_bits(lane)) + b; });
  table.add("v_mbcnt_hi_u32_b32",
            [](U32 a, U32 b, U32 lane) { return std::popcount(a & low_bits(lane) >> 32U) + b; });
  table.add("v_bfi_b32", [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); });
  table.add("v_perm_b32", permuted);
  table.add("v_alignbit_b32", [](U32 a, U32 b, U32 c) { return (U64{a} << 32U | b) >> c % 32; });
  table.add("v_alignbyte_b32",
            [](U32 a, U32 b, U32 c) { return (U64{a} << 32U | b) >> c % 4 * 8; });
  table.add("v_lshl_or_b32", [](U32 a, U32 b, U32 c) { return a << b % 32 | c; });
  table.add("v_and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; });
  table.add("v_or3_b32", [](U32 a, U32 b, U32 c) { return a | b | c; });
  table.add("v_bitop3_b32 v_bitop3_b16", by_truth_table);
  table.add("v_xad_u32", [](U32 a, U32 b, U32 c) { return (a ^ b) + c; });
  table.add("v_lshl_add_u32", [](U32 a, U32 b, U32 c) { return (a << b % 32) + c; });
  table.add("v_lshl_add_u64", [](U64 a, U32 b, U64 c) { return (a << b % 8) + c; });
  table.add("v_add_lshl_u32", [](U32 a, U32 b, U32 c) { return (a + b) << c % 32; });
  table.add("v_add3_u32", [](U32 a, U32 b, U32 c) { return a + b + c; });
  table.add("v_pack_b32_f16", [](U16 a, U16 b) { return U32{a} | U32{b} << 16U; });
}

void add_narrow_elements(OperationTable& table) {
  table.add("v_dot2_i32_i16 v_dot2c_i32_i16", dot_product<I32, 16>);
  table.add("v_dot4_i32_i8 v_dot4c_i32_i8", dot_product<I32, 8>);
  table.add("v_dot8_i32_i4 v_dot8c_i32_i4", dot_product<I32, 4>);
  table.add("v_dot2_u32_u16", dot_product<U32, 16>);
  table.add("v_dot4_u32_u8", dot_product<U32, 8>);
  table.add("v_dot8_u32_u4", dot_product<U32, 4>);
  table.add("v_sad_u8", sum_of_differences<8>);
  table.add("v_sad_u16", sum_of_differences<16>);
  table.add("v_sad_u32", sum_of_differences<32>);
  table.add("v_msad_u8", sum_of_differences<8, true>);
  table.add("v_sad_hi_u8",
            [](U32 a, U32 b, U32 c) { return (sum_of_differences<8>(a, b, 0) << 16U) + c; });
  table.add("v_lerp_u8", averaged_bytes);
  table.add("v_sat_pk_u8_i16", [](I32 a) {
    return saturated_byte(static_cast<I16>(a), false) | saturated_byte(a >> 16U, false) << 8U;
  });
  table.add("v_cvt_pk_u16_u32",
            [](U32 a, U32 b) { return std::min(a, 0xFFFFU) | std::min(b, 0xFFFFU) << 16U; });
  table.add("v_cvt_pk_i16_i32", [](I32 a, I32 b) {
    const auto half = [](I32 value) {
      return static_cast<U16>(std::clamp(value, -32768, 32767));
    };
    return half(a) | U32{half(b)} << 16U;
  });
  for (const bool is_signed : {true, false}) {
    table.add(is_signed ? "v_ashr_pk_i8_i32" : "v_ashr_pk_u8_i32", [is_signed](I32 a, I32 b,
                                                                               U32 c) {
      return saturated_byte(a >> c % 32, is_signed) | saturated_byte(b >> c % 32, is_signed) << 8U;
    });
  }
}

}  // namespace

void add_integer_operations(OperationTable& table) {
  add_arithmetic<I16>(table, "_i16");
  add_arithmetic<U16>(table, "_u16");
  add_arithmetic<I32>(table, "_i32");
  add_arithmetic<U32>(table, "_u32");
  add_tests<I64>(table, "_i64");
  add_tests<U64>(table, "_u64");
  add_products<I32, I16>(table, "_i");
  add_products<U32, U16>(table, "_u");
  add_carries(table);
  add_shifts<U16>(table, "16");
  add_shifts<U32>(table, "32");
  add_shifts<U64>(table, "64");
  add_bit_operations(table);
  add_narrow_elements(table);
}

}  // namespace warpsmith::interp::gcn
