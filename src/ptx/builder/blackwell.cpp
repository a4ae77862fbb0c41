#include "warpsmith/ptx/blackwell.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace warpsmith::ptx {
namespace {

// A type that an mma takes, and its code in the instruction descriptor.
struct OperandFormat {
  Type type;
  Mod kind;
  std::uint32_t code;
};

constexpr std::array<OperandFormat, 6> operand_formats = {{{f16, Mod::kind_f16, 0},
                                                           {bf16, Mod::kind_f16, 1},
                                                           {e4m3, Mod::kind_f8f6f4, 0},
                                                           {e5m2, Mod::kind_f8f6f4, 1},
                                                           {u8, Mod::kind_i8, 0},
                                                           {s8, Mod::kind_i8, 1}}};

const OperandFormat& operand_format(Type type, Location where) {
  const auto* format = std::ranges::find(operand_formats, type, &OperandFormat::type);
  if (format == operand_formats.end()) {
    throw Error(FindingKind::operand,
                fmt::format("the operands of a tcgen05.mma must be f16, bf16, e4m3, e5m2, u8 or "
                            "s8, not {}",
                            to_string(type)),
                where);
  }
  return *format;
}

std::uint32_t code_of_sums(Type sums) {
  if (sums == f16) {
    return 0;
  }
  return sums == f32 ? 1 : 2;
}

int step_of_n(const MmaDescription& mma) {
  const bool has_transposed_bytes = mma.is_b_transposed && size_of(mma.b) == 1;
  const bool has_wide_integers = is_integer(mma.b) && (mma.blocks == 2 || mma.n > 32);
  return (has_transposed_bytes || has_wide_integers ? 16 : 8) * mma.blocks;
}

void check_mma_shape(const MmaDescription& mma, Location where) {
  const Mod group = cta_group(mma.blocks, where);
  const int step = step_of_n(mma);
  if ((mma.m != 64 * mma.blocks && mma.m != 128 * mma.blocks) || mma.n < step || mma.n > 256 ||
      mma.n % step != 0) {
    throw Error(FindingKind::operand,
                fmt::format("this tcgen05.mma of {} needs an M of {} or {}, and an N that is a "
                            "multiple of {} up to 256, not {}x{}",
                            group == Mod::cta_group_1 ? "one block" : "a pair", 64 * mma.blocks,
                            128 * mma.blocks, step, mma.m, mma.n),
                where);
  }
}

}  // namespace

bool has_tcgen05(Target target) {
  const bool has_all_features = target.name().ends_with('a') || target.name().ends_with('f');
  return has_all_features && target.sm() >= 100 && target.sm() < 120;
}

Mod cta_group(int blocks, Location where) {
  if (blocks != 1 && blocks != 2) {
    throw Error(FindingKind::modifier, fmt::format("a cta_group has 1 or 2 blocks, not {}", blocks),
                where);
  }
  return blocks == 1 ? Mod::cta_group_1 : Mod::cta_group_2;
}

Mod mma_kind(const MmaDescription& mma, Location where) {
  const Mod kind = operand_format(mma.a, where).kind;
  const bool are_alike =
      kind == operand_format(mma.b, where).kind && (kind != Mod::kind_f16 || mma.a == mma.b);
  const bool has_sums = kind == Mod::kind_i8
                            ? mma.sums == s32
                            : mma.sums == f32 || (mma.sums == f16 && mma.a != bf16);
  if (!are_alike || !has_sums) {
    throw Error(FindingKind::operand,
                fmt::format("no tcgen05.mma multiplies {} by {} into {}; the operands must be both "
                            "f16, both bf16 or both 8-bit floats for f32 sums, or both 8-bit "
                            "integers for s32 sums",
                            to_string(mma.a), to_string(mma.b), to_string(mma.sums)),
                where);
  }
  return kind;
}

std::uint32_t instruction_descriptor(const MmaDescription& mma, Location where) {
  mma_kind(mma, where);
  check_mma_shape(mma, where);
  const auto field = [](auto value, unsigned first_bit) {
    return static_cast<std::uint32_t>(value) << first_bit;
  };
  return field(code_of_sums(mma.sums), 4) | field(operand_format(mma.a, where).code, 7) |
         field(operand_format(mma.b, where).code, 10) | field(mma.is_a_transposed, 15) |
         field(mma.is_b_transposed, 16) | field(mma.n / 8, 17) | field(mma.m / 16, 24);
}

}  // namespace warpsmith::ptx
