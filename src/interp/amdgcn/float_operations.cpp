// The vector ALU's float operations. The approximate instructions return the nearest value.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

#include "interp/amdgcn/operations.hpp"
#include "interp/float_writer.hpp"

namespace warpsmith::interp::gcn {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// A number wins over a NaN, and -0 is less than +0.
double least(double a, double b) {
  return a == b && std::signbit(a) ? a : std::fmin(b, a == b ? b : a);
}

double greatest(double a, double b) {
  return -least(-a, -b);
}

bool has_nan(double a, double b, double c) {
  return std::isnan(a) || std::isnan(b) || std::isnan(c);
}

double median(double a, double b, double c) {
  return has_nan(a, b, c) ? least(least(a, b), c) : greatest(least(a, b), least(greatest(a, b), c));
}

double nearest_integer(double a) {
  return std::isfinite(a) ? std::copysign(a - std::remainder(a, 1.0), a) : a;
}

double turns(double a) {
  return 2 * std::numbers::pi * std::remainder(a, 1.0);
}

I32 exponent_of(double a) {
  int exponent = 0;
  std::frexp(std::isfinite(a) ? a : 0, &exponent);
  return exponent;
}

// Returns the value's bit position in the mask of `v_cmp_class`.
unsigned class_of(FloatFormat format, Bits bits) {
  const Bits size = format.magnitude(bits);
  if (format.is_nan(bits)) {
    return (bits & format.quiet_bit()) != 0 ? 1 : 0;
  }
  const unsigned rank = (size > 0 ? 1 : 0) + (size >= format.least_normal() ? 1 : 0) +
                        (size == format.infinity() ? 1 : 0);
  return format.sign(bits) != 0 ? 5 - rank : 6 + rank;
}

// The product is a small correction of `c`, which makes `c - sum` exact.
template <class T>
T corrected_to_odd(T a, T b, T c) {
  const T sum = std::fma(a, b, c);
  return rounded_to_odd(sum, std::fma(a, b, c - sum));
}

// A division scales its operands away from the ends of the range, refines a quotient, and scales it
// back. The flag is set if only one of the operands was scaled.
template <class T>
struct Division {
  static constexpr int step = sizeof(T) == 4 ? 64 : 128;

  struct Scaling {
    int numerator = 0;
    int denominator = 0;
  };

  static Scaling scaling(double denominator, double numerator) {
    using Limits = std::numeric_limits<T>;
    const auto is_tiny = [](long double value) {
      return std::abs(value) < Limits::min();
    };
    const bool has_tiny_quotient = is_tiny(static_cast<long double>(numerator) / denominator);
    if (!std::isnormal(static_cast<long double>(numerator) * denominator)) {
      return {};
    }
    if (exponent_of(numerator) - exponent_of(denominator) >= 3 * Limits::max_exponent / 4) {
      return {0, step};
    }
    if (is_tiny(denominator)) {
      return {step, step};
    }
    if (is_tiny(1.0L / denominator)) {
      return {has_tiny_quotient ? 0 : -step, -step};
    }
    const bool is_small = exponent_of(numerator) < Limits::min_exponent + Limits::digits;
    return {has_tiny_quotient || is_small ? step : 0, !has_tiny_quotient && is_small ? step : 0};
  }

  static double scale(double value, double denominator, double numerator) {
    const Scaling both = scaling(denominator, numerator);
    return std::ldexp(value, value == denominator ? both.denominator : both.numerator);
  }

  static bool is_uneven(double /*value*/, double denominator, double numerator) {
    const Scaling both = scaling(denominator, numerator);
    return both.numerator != both.denominator;
  }

  static double finish(double a, double b, double quotient, U32 is_uneven) {
    if (is_uneven == 0 || std::abs(quotient) >= 1) {
      const double sum = std::fma(static_cast<T>(a), static_cast<T>(b), static_cast<T>(quotient));
      return std::ldexp(sum, is_uneven != 0 ? step : 0);
    }
    // The quotient may be subnormal once it is scaled back, and must be rounded only then.
    using Wider = std::conditional_t<sizeof(T) == 4, double, long double>;
    return static_cast<double>(std::ldexp(corrected_to_odd<Wider>(a, b, quotient), -step));
  }
};

double fixed_up(double quotient, double denominator, double numerator) {
  const double exact = numerator / denominator;
  const bool is_ordinary = std::isfinite(exact) && exact != 0 && !std::isnan(quotient);
  return is_ordinary ? std::copysign(quotient, exact) : exact;
}

void add_for_every_format(OperationTable& table, Type type) {
  const std::string suffix = "_" + std::string(to_string(type));
  const auto add = [&](std::string_view names, Function value) {
    table.add(names, std::move(value), suffix);
  };
  add("v_add", [](double a, double b) { return a + b; });
  add("v_sub", [](double a, double b) { return a - b; });
  add("v_subrev", [](double a, double b) { return b - a; });
  add("v_mul", [](double a, double b) { return a * b; });
  add("v_mul_legacy", [](double a, double b) { return a == 0 || b == 0 ? 0 : a * b; });
  add("v_min", least);
  add("v_max", greatest);
  add("v_med3", median);
  add("v_min3", [](double a, double b, double c) { return least(least(a, b), c); });
  add("v_max3", [](double a, double b, double c) { return greatest(greatest(a, b), c); });
  add("v_minimum3", [](double a, double b, double c) {
    return has_nan(a, b, c) ? not_a_number : least(least(a, b), c);
  });
  add("v_maximum3", [](double a, double b, double c) {
    return has_nan(a, b, c) ? not_a_number : greatest(greatest(a, b), c);
  });
  add("v_trunc", [](double a) { return std::trunc(a); });
  add("v_ceil", [](double a) { return std::ceil(a); });
  add("v_floor", [](double a) { return std::floor(a); });
  add("v_rndne", nearest_integer);
  add("v_frexp_mant", [](double a) { return std::ldexp(a, -exponent_of(a)); });
  add("v_frexp_exp_i32 v_frexp_exp_i16", exponent_of);
  add("v_exp v_exp_legacy", [](double a) { return std::exp2(a); });
  add("v_log v_log_legacy", [](double a) { return std::log2(a); });
  add("v_rcp v_rcp_iflag", [](double a) { return 1 / a; });
  add("v_rsq", [](double a) { return 1 / std::sqrt(a); });
  add("v_sqrt", [](double a) { return std::sqrt(a); });
  add("v_sin", [](double a) { return std::sin(turns(a)); });
  add("v_cos", [](double a) { return std::cos(turns(a)); });
  add("v_div_fixup v_div_fixup_legacy", fixed_up);
  const FloatFormat format = format_of(type);
  add("v_fract", [below_one = format.value(format.one() - 1)](double a) {
    return std::min(a - std::floor(a), below_one);
  });
  add("v_cmp_class", [format](U64 a, U32 mask) { return mask >> class_of(format, a) & 1U; });
  // These round the product, and flush it.
  add("v_mad v_mac v_madak v_madmk v_mad_legacy", [format](double a, double b, double c) {
    return format.value(FloatWriter{.format = format, .flushes = true}.write(a * b)) + c;
  });
  add_comparisons<double>(table, "v_cmp_",
                          {"f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt",
                           "nle", "neq", "nlt", "tru"},
                          suffix);
}

template <Type type>
float dot_of_pairs(U32 a, U32 b, float c) {
  const FloatFormat format = format_of(type);
  return static_cast<float>(format.value(a) * format.value(b) +
                            format.value(a >> 16U) * format.value(b >> 16U) + c);
}

}  // namespace

void add_float_operations(OperationTable& table) {
  for (const Type type : {f16, f32, f64}) {
    add_for_every_format(table, type);
  }
  table.add("v_fma_f16 v_fmac_f16 v_fma_legacy_f16 v_fma_f64 v_fmac_f64",
            [](double a, double b, double c) { return std::fma(a, b, c); });
  table.add("v_fma_f32 v_fmac_f32 v_fmaak_f32 v_fmamk_f32 v_fma_mix_f32",
            [](double a, double b, double c) -> double {
              return std::fmaf(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
            });
  table.add("v_fma_mixlo_f16 v_fma_mixhi_f16", *table.find("v_fma_mix_f32"));
  table.add("v_ldexp_f32 v_ldexp_f64", [](double a, I32 b) { return std::ldexp(a, b); });
  table.add("v_ldexp_f16", [](double a, I16 b) { return std::ldexp(a, b); });
  table.add("v_div_scale_f32", {Division<float>::scale, Division<float>::is_uneven});
  table.add("v_div_scale_f64", {Division<double>::scale, Division<double>::is_uneven});
  table.add("v_div_fmas_f32", Division<float>::finish);
  table.add("v_div_fmas_f64", Division<double>::finish);
  table.add("v_dot2_f32_f16 v_dot2c_f32_f16", dot_of_pairs<f16>);
  table.add("v_dot2_f32_bf16 v_dot2c_f32_bf16", dot_of_pairs<bf16>);
}

}  // namespace warpsmith::interp::gcn
