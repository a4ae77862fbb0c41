#include <algorithm>
#include <cmath>
#include <limits>

#include "interp/amdgcn/operations.hpp"
#include "interp/float_writer.hpp"

namespace warpsmith::interp::gcn {
namespace {

using amdgcn::Gpu;

template <class T>
T saturated_to(double value) {
  using Limits = std::numeric_limits<T>;
  return std::isnan(value)
             ? 0
             : static_cast<T>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

template <class T>
U32 normalized(double value) {
  constexpr double most = std::numeric_limits<T>::max();
  const double scaled = std::clamp(value, std::is_signed_v<T> ? -1.0 : 0.0, 1.0) * most;
  return static_cast<U16>(saturated_to<T>(std::nearbyint(scaled)));
}

Operation packer(Type type, Rounding rounding = Rounding::nearest_even) {
  const auto pack = [writer = FloatWriter{format_of(type), rounding}](double a, double b) {
    return writer.write(a) | writer.write(b) << 16U;
  };
  return {.value = pack, .pair_type = type};
}

// These conversions do not saturate: a value beyond the range becomes an infinity or a NaN.
Bits byte_of(double value, FloatFormat format) {
  // A format with one more exponent bit can represent the value that overflows.
  const FloatFormat roomy = {format.exponent_bits + 1, format.fraction_bits};
  if (std::abs(roomy.value(roomy.nearest(value))) <= format.largest()) {
    return format.nearest(value);
  }
  const Bits sign = std::signbit(value) ? format.sign_bit() : 0;
  return sign |
         (format.has_infinity() && !std::isnan(value) ? format.infinity() : format.canonical_nan());
}

void add_bytes(OperationTable& table, const std::string& format, Gpu gpu) {
  const FloatFormat bytes = byte_format(format == "bf8", gpu);
  const auto value = [=](U32 a) {
    return bytes.value(a);
  };
  table.add("v_cvt_f32_" + format, value);
  const auto pair = [=](U32 a) {
    const auto bits = [&](U32 byte) {
      return std::bit_cast<U32>(static_cast<float>(value(byte)));
    };
    return bits(a) | U64{bits(a >> 8U)} << 32U;
  };
  table.add("v_cvt_pk_f32_" + format, {.value = pair, .pair_type = f32});
  table.add("v_cvt_pk_" + format + "_f32",
            [=](double a, double b) { return byte_of(a, bytes) | byte_of(b, bytes) << 8U; });
}

}  // namespace

FloatFormat byte_format(bool is_wide_range, Gpu gpu) {
  if (amdgcn::target_of(gpu).has_fnuz_floats()) {
    return is_wide_range ? e5m2fnuz_format : e4m3fnuz_format;
  }
  return is_wide_range ? e5m2_format : e4m3_format;
}

void add_conversions(OperationTable& table, Gpu gpu) {
  table.add("v_cvt_f16_f32 v_cvt_f32_f16 v_cvt_f32_f64 v_cvt_f64_f32 v_cvt_f32_bf16",
            [](double a) { return a; });
  table.add("v_cvt_f32_i32 v_cvt_f64_i32", [](I32 a) -> double { return a; });
  table.add("v_cvt_f32_u32 v_cvt_f64_u32", [](U32 a) -> double { return a; });
  table.add("v_cvt_f16_i16", [](I16 a) -> double { return a; });
  table.add("v_cvt_f16_u16", [](U16 a) -> double { return a; });
  for (const unsigned byte : {0, 1, 2, 3}) {
    table.add("v_cvt_f32_ubyte" + std::to_string(byte),
              [byte](U32 a) -> double { return bit_field(a, 8 * byte, 8); });
  }
  table.add("v_cvt_off_f32_i4", [](I32 a) { return bit_field(a, 0, 4) / 16.0; });
  table.add("v_cvt_i32_f32 v_cvt_i32_f64", saturated_to<I32>);
  table.add("v_cvt_u32_f32 v_cvt_u32_f64", saturated_to<U32>);
  table.add("v_cvt_i16_f16", saturated_to<I16>);
  table.add("v_cvt_u16_f16", saturated_to<U16>);
  table.add("v_cvt_flr_i32_f32", [](double a) { return saturated_to<I32>(std::floor(a)); });
  table.add("v_cvt_rpi_i32_f32", [](double a) { return saturated_to<I32>(std::floor(a + 0.5)); });
  table.add("v_cvt_norm_i16_f16", normalized<I16>);
  table.add("v_cvt_norm_u16_f16", normalized<U16>);
  table.add("v_cvt_pknorm_i16_f32 v_cvt_pknorm_i16_f16",
            [](double a, double b) { return normalized<I16>(a) | normalized<I16>(b) << 16U; });
  table.add("v_cvt_pknorm_u16_f32 v_cvt_pknorm_u16_f16",
            [](double a, double b) { return normalized<U16>(a) | normalized<U16>(b) << 16U; });
  table.add("v_cvt_pkrtz_f16_f32", packer(f16, Rounding::toward_zero));
  table.add("v_cvt_pk_f16_f32", packer(f16));
  table.add("v_cvt_pk_bf16_f32", packer(bf16));
  table.add("v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", [](double a, U32 byte, U32 others) {
    const unsigned shift = byte % 4 * 8;
    return (others & ~(0xFFU << shift)) | U32{saturated_to<std::uint8_t>(std::nearbyint(a))}
                                              << shift;
  });
  add_bytes(table, "fp8", gpu);
  add_bytes(table, "bf8", gpu);
}

}  // namespace warpsmith::interp::gcn
