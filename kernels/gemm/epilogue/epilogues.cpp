// The epilogue steps that come with the library.
#include <array>
#include <numbers>
#include <utility>

#include "gemm/epilogue/step_identity.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::epilogues {
namespace {

using gemms::LibraryCode;
using Kind = EpilogueInput::Kind;
using Element = const EpilogueElement&;

Reg power_of_two(ptx::Builder& k, const Expr& exponent) {
  const Reg power = k.let(exponent);
  k << ptx::ex2.approx.ftz.f32(power, power);
  return power;
}

Reg reciprocal(ptx::Builder& k, const Expr& value) {
  const Reg result = k.let(value);
  k << ptx::rcp.approx.ftz.f32(result, result);
  return result;
}

// 1 / (1 + 2^exponent). Unlike `tanh.approx`, it keeps its relative accuracy near 0.
Reg logistic(ptx::Builder& k, const Expr& exponent) {
  return reciprocal(k, power_of_two(k, exponent) + 1.0);
}

// The normal distribution's tail beyond |x|, by Abramowitz and Stegun's 7.1.26: right to 1e-7.
Reg normal_tail(ptx::Builder& k, Reg x) {
  constexpr std::array coefficients = {1.061405429, -1.453152027, 1.421413741, -0.284496736,
                                       0.254829592};
  const Reg spread = k.reg(f32);
  k << ptx::abs.f32(spread, x);
  k << ptx::fma.rn.f32(spread, spread, 0.3275911 / std::numbers::sqrt2, 1.0);
  const Reg t = reciprocal(k, spread);
  const Reg sum = k.let(coefficients[0] / 2);
  for (const double coefficient : std::span(coefficients).subspan(1)) {
    k << ptx::fma.rn.f32(sum, sum, t, coefficient / 2);
  }
  return k.let(sum * t * power_of_two(k, x * x * (-std::numbers::log2e / 2)));
}

void apply_alpha(Element e) {
  const Reg alpha = e.input("alpha");
  e.k.set(e.value, select(alpha == 0.0, 0.0, e.value * alpha));
}

void apply_alpha_beta(Element e) {
  const Reg alpha = e.input("alpha");
  const Reg addend = e.k.let(e.input("addend") * e.input("beta"));
  e.k.set(e.value, select(alpha == 0.0, addend, math::fma(e.value, alpha, addend)));
}

void apply_bias(Element e) {
  e.k.set(e.value, e.value + e.input("bias"));
}

// The order avoids intermediate overflow and underflow. If one scale is above 1 and the other is
// not, their product lies between them and is applied once. Otherwise both move the value in the
// same direction, so they are applied one after the other.
void apply_scales(Element e) {
  const Reg a = e.input("a_scale");
  const Reg b = e.input("b_scale");
  const Reg are_opposite = e.k.let((math::abs(a) > 1.0) ^ (math::abs(b) > 1.0));
  e.k.when(!are_opposite) << ptx::mul.rn.f32(e.value, e.value, a);
  const Reg rest = e.k.let(b);
  e.k.when(are_opposite) << ptx::mul.rn.f32(rest, rest, a);
  e.k.set(e.value, e.value * rest);
}

void apply_relu(Element e) {
  e.k << ptx::max.NaN.f32(e.value, e.value, 0.0);
}

void apply_gelu(Element e) {
  const Reg tail = normal_tail(e.k, e.value);
  e.k.set(e.value, e.value * select(e.value > 0.0, 1.0 - tail, tail));
}

// (1 + tanh(u)) / 2 is the logistic function of 2u.
void apply_gelu_tanh(Element e) {
  constexpr double factor =
      -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi * std::numbers::log2e;
  const Reg slope = e.k.let(e.value * e.value);
  e.k << ptx::fma.rn.f32(slope, slope, 0.044715 * factor, factor);
  e.k.set(e.value, e.value * logistic(e.k, e.value * slope));
}

void apply_swiglu(Element e) {
  e.k.set(e.value, e.value * logistic(e.k, e.value * -std::numbers::log2e) * e.up);
}

EpilogueStep step_of(const LibraryCode& code, std::vector<EpilogueInput> inputs,
                     int instructions = 2) {
  return {.name = std::string(code.name),
          .inputs = std::move(inputs),
          .apply = code,
          .instructions = instructions};
}

}  // namespace

EpilogueStep alpha() {
  return step_of({"alpha", apply_alpha}, {{"alpha"}});
}

EpilogueStep alpha_beta(Type addend) {
  return step_of({"alpha_beta", apply_alpha_beta},
                 {{"alpha"}, {"beta"}, {"addend", Kind::matrix, addend, "beta"}});
}

EpilogueStep bias(Type dtype) {
  return step_of({"bias", apply_bias}, {{"bias", Kind::per_column, dtype}});
}

EpilogueStep tensor_scales() {
  return step_of({"scales", apply_scales},
                 {{"a_scale", Kind::per_tensor}, {"b_scale", Kind::per_tensor}});
}

EpilogueStep row_scales() {
  return step_of({"scales", apply_scales},
                 {{"a_scale", Kind::per_row}, {"b_scale", Kind::per_column}}, 5);
}

EpilogueStep relu() {
  return step_of({"relu", apply_relu}, {});
}

EpilogueStep gelu() {
  return step_of({"gelu", apply_gelu}, {}, 14);
}

EpilogueStep gelu_tanh() {
  return step_of({"gelu_tanh", apply_gelu_tanh}, {}, 7);
}

EpilogueStep swiglu() {
  EpilogueStep step = step_of({"swiglu", apply_swiglu}, {}, 3);
  step.is_gate = true;
  return step;
}

}  // namespace warpsmith::kernels::epilogues
