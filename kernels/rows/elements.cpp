#include "rows/elements.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace warpsmith::kernels::rows {
namespace {

void widen_pair(ptx::Builder& k, Regs values, Reg word, Type dtype) {
  if (dtype == bf16) {
    // A bf16 is the high half of an f32.
    k << ptx::shl.b32(values[0], word, 16);
    k << ptx::and_.b32(values[1], word, 0xFFFF0000);
    return;
  }
  const Regs halves = k.regs(f16, 2);
  k << ptx::mov.b32(halves, word);
  k << ptx::cvt.f32.f16(values[0], halves[0]);
  k << ptx::cvt.f32.f16(values[1], halves[1]);
}

Type bits_type(int bytes) {
  return std::array{b8, b16, b32}.at(bytes / 2);
}

// The instruction converts two values, and saturates.
void narrow_to_e4m3(ptx::Builder& k, Reg word, Regs values) {
  const Regs pairs = k.regs(b16, ceil_div(values.size(), 2));
  for (int i = 0; i < pairs.size(); ++i) {
    const Reg high = values[std::min(2 * i + 1, values.size() - 1)];
    k << ptx::cvt.rn.satfinite.e4m3x2.f32(pairs[i], high, values[2 * i]);
  }
  if (word.type == b8) {
    k << ptx::cvt.u8.u16(word, pairs[0]);
  } else if (word.type == b16) {
    k.set(word, pairs[0]);  // ptxas 12.8 crashes on a `mov` from a vector of one.
  } else {
    k << ptx::mov.b32(word, pairs);
  }
}

}  // namespace

bool holds_pairs(const Packed& packed) {
  return size_of(packed.words.type()) > size_of(packed.dtype);
}

Packed declare_packed(ptx::Builder& k, Type dtype, int elements) {
  const int bytes = elements * size_of(dtype);
  const Type word = bits_type(std::min(bytes, 4));
  return {k.regs(word, bytes / size_of(word)), dtype};
}

void fill(ptx::Builder& k, const Packed& packed, double value) {
  const std::uint64_t element = encode_float(packed.dtype, value);
  const std::uint64_t bits = holds_pairs(packed) ? element << 16U | element : element;
  for (const Reg word : packed.words) {
    k.set(word, bits);
  }
}

Regs widen(ptx::Builder& k, const Packed& packed) {
  const Regs values = k.regs(f32, packed.words.size() * (holds_pairs(packed) ? 2 : 1));
  for (int i = 0; i < packed.words.size(); ++i) {
    if (holds_pairs(packed)) {
      widen_pair(k, values.slice(2 * i, 2), packed.words[i], packed.dtype);
    } else {
      k.set(values[i], cast(f32, cast(packed.dtype, packed.words[i])));
    }
  }
  return values;
}

Packed narrow(ptx::Builder& k, Regs values, Type dtype) {
  const Packed packed = declare_packed(k, dtype, values.size());
  for (int i = 0; i < packed.words.size(); ++i) {
    const Reg word = packed.words[i];
    if (dtype == e4m3) {
      narrow_to_e4m3(k, word, values.slice(4 * i, size_of(word.type)));
    } else if (holds_pairs(packed)) {
      k << ptx::cvt.rn[dtype == f16 ? f16x2 : bf16x2][f32](word, values[2 * i + 1], values[2 * i]);
    } else {
      k.set(word, cast(word.type, cast(dtype, values[i])));
    }
  }
  return packed;
}

Regs zeros(ptx::Builder& k, int count, std::string_view name) {
  const Regs values = k.regs(f32, count, name);
  for (const Reg value : values) {
    k.set(value, 0.0);
  }
  return values;
}

Reg exponential(ptx::Builder& k, const Expr& power) {
  const Reg result = k.let(power * std::numbers::log2e);
  k << ptx::ex2.approx.ftz.f32(result, result);
  return result;
}

Reg reciprocal(ptx::Builder& k, const Expr& value) {
  const Reg result = k.let(value);
  k << ptx::rcp.approx.ftz.f32(result, result);
  return result;
}

Reg inverse_root_mean(ptx::Builder& k, Reg sum, Reg inverse_count, Reg epsilon) {
  const Reg scale = k.reg(f32, "scale");
  k << ptx::fma.rn.f32(scale, sum, inverse_count, epsilon);
  k << ptx::rsqrt.approx.f32(scale, scale);
  return scale;
}

}  // namespace warpsmith::kernels::rows
