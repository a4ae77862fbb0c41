#include <cmath>
#include <numbers>

#include "harness/blackwell.hpp"
#include "kernels/gemm_case.hpp"

namespace warpsmith::test {
namespace {

namespace epilogues = kernels::epilogues;
using kernels::EpilogueElement;
using kernels::Major;
using Lookup = const GemmCase::Lookup&;
using Input = const GemmCase::Input&;

// The epilogue is the same code in all of the kernels and all of their ways to store.
void check_everywhere(const Device& device, GemmCase test) {
  test.check_candidates(device, 19);
  test.problem.batches = 2;
  test.problem.out_dtype = f32;
  test.problem.b_major = Major::mn;
  test.check(device);
  test.multiple = 1;
  test.problem.k += 1;
  test.check(device);
}

TEST_ON_EVERY_DEVICE(linear, "an epilogue scales and adds a matrix and a bias") {
  check_everywhere(
      device, {.problem = {70, 136, 136},
               .epilogue = {epilogues::alpha_beta(f16), epilogues::bias(bf16), epilogues::relu()},
               .reference = [](Lookup sum, Input input, std::int64_t at) {
                 return std::max(
                     sum(at) * input(0, at) + input(1, at) * input(2, at) + input(3, at), 0.0);
               }});
}

TEST_ON_EVERY_DEVICE(gated, "a gate joins the two halves of N") {
  for (const std::int64_t half : {136, 37}) {
    const auto reference = [half](Lookup sum, Input input, std::int64_t at) {
      const double gate = sum(at) + input(0, at);
      const double up = sum(half + at) + input(0, half + at);
      return gate / (1 + std::exp(-gate)) * up * input(1, at) * input(2, at);
    };
    check_everywhere(
        device, {.problem = {70, 2 * half, 136},
                 .epilogue = {epilogues::bias(f32), epilogues::swiglu(), epilogues::row_scales()},
                 .reference = reference});
  }
}

TEST_ON_EVERY_HOPPER(vectors, "an epilogue reads its tensors at any alignment and tile width") {
  for (const Type dtype : {bf16, f32}) {
    for (const std::int64_t n : {264, 262, 261}) {
      const GemmCase test = {.problem = {40, n, 136},
                             .epilogue = {epilogues::alpha_beta(dtype), epilogues::bias(dtype)},
                             .reference = [](Lookup sum, Input input, std::int64_t at) {
                               return sum(at) * input(0, at) + input(1, at) * input(2, at) +
                                      input(3, at);
                             }};
      test.check_configs(device, {"64x256", "64x80", "64x64.split2"});
    }
  }
  GemmCase shifted = {.problem = {40, 72, 64}, .epilogue = {epilogues::alpha_beta(f16)}};
  shifted.input_offset = 1;
  shifted.reference = [](Lookup sum, Input input, std::int64_t at) {
    return sum(at) * input(0, at) + input(1, at) * input(2, at);
  };
  shifted.check_configs(device, {"64x128"});
}

TEST_ON_EVERY_HOPPER(both_halves, "a matrix before a gate has both of its halves") {
  const auto reference = [](Lookup sum, Input input, std::int64_t at) {
    const auto linear = [&](std::int64_t column) {
      return sum(column) * input(0, column) + input(1, column) * input(2, column);
    };
    return linear(at) / (1 + std::exp(-linear(at))) * linear(136 + at);
  };
  GemmCase{.problem = {70, 272, 72},
           .epilogue = {epilogues::alpha_beta(bf16), epilogues::swiglu()},
           .reference = reference}
      .check_configs(device, {"128x256", "128x144", "128x160.ping_pong"});
}

TEST_ON_EVERY_DEVICE(gelu, "both GELUs follow their definitions") {
  GemmCase test = {.problem = {64, 64, 64, f16, f32},
                   .epilogue = {epilogues::alpha(), epilogues::gelu()}};
  test.reference = [](Lookup sum, Input input, std::int64_t at) {
    const double x = sum(at) * input(0, at);
    return x * std::erfc(-x / std::numbers::sqrt2) / 2;
  };
  test.check(device);
  test.epilogue = {epilogues::gelu_tanh()};
  test.reference = [](Lookup sum, Input /*input*/, std::int64_t at) {
    const double x = sum(at);
    return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
  };
  test.check(device);
}

TEST_ON_EVERY_DEVICE(in_place, "alpha and beta work in place and a beta of 0 ignores NaN") {
  const Strided a(device, bf16, {20, 8}, {8, 1}, 1);
  const Strided c(device, bf16, {20, 20}, {24, 1}, std::nullopt);
  for (const double beta : {0.0, 2.0}) {
    kernels::gemm(device.create_stream(), a.tensor(), a.tensor(), c.tensor(),
                  {.epilogue = {epilogues::alpha_beta(bf16)},
                   .tensors = {c.tensor()},
                   .scalars = {1.0, beta}});
  }
  c.check([&](std::int64_t /*batch*/, std::int64_t row, std::int64_t column) {
    double sum = 0;
    for (int depth = 0; depth < 8; ++depth) {
      sum += a.at(0, row, depth) * a.at(0, column, depth);
    }
    return 3 * sum;
  });
}

// The CPU device reports any read of the new C. The widths take vector and single loads.
TEST_ON_HOPPER_AND_BLACKWELL(unread, "with a beta of 0 the addend is not read") {
  const Buffer ones = device.upload_as(bf16, std::vector(40 * 256, 1.0));
  const kernels::Epilogue epilogue = {epilogues::alpha_beta(bf16)};
  const auto check = [&](std::int64_t n, std::int64_t k, const char* config) {
    const Buffer c = device.allocate(16 * n * size_of(bf16));
    const Plan plan = config == nullptr ? kernels::plan_gemm(device.info(), {16, n, k}, epilogue)
                                        : plan_named(config, device.info(), {16, n, k}, epilogue);
    INFO(plan.variant);
    device.load(plan).launch(device.create_stream(),
                             {ones.tensor(bf16, {16, k}), ones.tensor(bf16, {n, k}),
                              c.tensor(bf16, {16, n}), c.tensor(bf16, {16, n})},
                             {0.5, 0.0});
    CHECK(c.download_as(bf16) == std::vector(16 * n, static_cast<double>(k) / 2));
  };
  check(40, 256, "64x64");
  check(37, 256, "64x64.split2");
  check(40, 256, "64x16.swapped");
  check(40, 7, nullptr);
}

// C of 1 x 1, in f32, where A and B are 16 times the same number.
double lone_result(const Device& device, Type dtype, double element,
                   const kernels::GemmOptions& options) {
  const Buffer a = device.upload_as(dtype, std::vector(16, element));
  const Buffer c = device.allocate(sizeof(float));
  kernels::gemm(device.create_stream(), a.tensor(dtype, {1, 16}), a.tensor(dtype, {1, 16}),
                c.tensor(f32, {1, 1}), options);
  return c.download_as(f32)[0];
}

TEST_ON_EVERY_DEVICE(no_product, "with an alpha of 0 a NaN in A or B does not reach C") {
  const Buffer addend = device.upload(std::vector{3.0F});
  CHECK(lone_result(device, bf16, std::nan(""),
                    {.epilogue = {epilogues::alpha()}, .scalars = {0.0}}) == 0);
  CHECK(lone_result(device, bf16, std::nan(""),
                    {.epilogue = {epilogues::alpha_beta(f32)},
                     .tensors = {addend.tensor(f32, {1, 1})},
                     .scalars = {0.0, 2.0}}) == 6);
}

TEST_ON_HOPPER_AND_BLACKWELL(far_scales,
                             "two scales overflow and underflow only with their result") {
  struct Case {
    double element;
    float a_scale;
    float b_scale;
  };
  for (const kernels::EpilogueStep& step : {epilogues::tensor_scales(), epilogues::row_scales()}) {
    for (const auto& [element, a_scale, b_scale] : {Case{0x1p-9, 0x1p70F, -0x1p70F},
                                                    {256, 0x1p-80F, 0x1p-80F},
                                                    {256, -0x1p127F, 0x1p-120F},
                                                    {0x1p-9, 0x1p-140F, 0x1p120F},
                                                    {0, 0x1p100F, 0x1p100F}}) {
      const Buffer scales = device.upload(std::vector{a_scale, b_scale});
      const std::vector tensors = {scales.tensor(f32, {1}), scales.tensor(f32, {1}, sizeof(float))};
      CHECK(lone_result(device, e4m3, element, {.epilogue = {step}, .tensors = tensors}) ==
            16 * element * element * a_scale * b_scale);
    }
  }
}

TEST_ON_EVERY_DEVICE(saturation, "an activation saturates, and keeps a NaN") {
  for (const auto& activation : {epilogues::relu(), epilogues::gelu(), epilogues::gelu_tanh()}) {
    INFO(activation.name);
    const auto of = [&](double value) {
      return lone_result(device, bf16, 0.25,
                         {.epilogue = {epilogues::alpha(), activation}, .scalars = {value}});
    };
    CHECK(of(0x1p127) == 0x1p127);
    CHECK(of(-0x1p127) == 0);
    CHECK(std::isinf(of(INFINITY)));
    CHECK(std::isnan(of(NAN)));
  }
}

TEST_ON_EVERY_DEVICE(own, "a user's own step is fused") {
  const kernels::EpilogueStep clamp = {"clamp", {{"limit"}}, [](const EpilogueElement& e) {
                                         e.k.set(e.value, min(e.value, e.input("limit")));
                                       }};
  GemmCase{.problem = {33, 40, 24},
           .epilogue = {clamp},
           .reference = [](Lookup sum, Input input,
                           std::int64_t at) { return std::min(sum(at), input(0, at)); }}
      .check(device);
}

TEST_CASE("a wrong epilogue names its fault") {
  const auto refusal = [](const kernels::Epilogue& epilogue, std::int64_t n = 8) {
    return error_of([&] { kernels::plan_gemm({}, {8, n, 8}, epilogue).build(); }).message;
  };
  CHECK(has(refusal({epilogues::swiglu()}, 7), "a gate needs an even N"));
  CHECK(has(refusal({epilogues::swiglu(), epilogues::swiglu()}), "at most one gate"));
  CHECK(has(refusal({epilogues::bias(f32), epilogues::bias(f32)}), "'bias' is taken"));
  CHECK(has(refusal({epilogues::bias(s32)}), "must be f32, f16 or bf16"));
  kernels::EpilogueStep scaled_vector = epilogues::bias(f32);
  scaled_vector.inputs[0].factor = "bias";
  CHECK(has(refusal({scaled_vector}), "'bias' must be a matrix, and its factor a scalar"));
  CHECK(has(refusal({{"empty", {}, nullptr}}), "needs a name and a function"));
  CHECK(has(refusal({{"lost", {}, [](const EpilogueElement& e) { e.input("x"); }}}),
            "the step 'lost' asks for 'x'"));
}

}  // namespace
}  // namespace warpsmith::test
