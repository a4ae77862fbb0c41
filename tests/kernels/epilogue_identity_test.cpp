// A device runs the code that an epilogue's steps emit, whatever they are called.
#include "harness/harness.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"
#include "warpsmith/kernels/grouped_gemm.hpp"

namespace warpsmith::test {
namespace {

namespace epilogues = kernels::epilogues;
using kernels::EpilogueStep;
using Element = const kernels::EpilogueElement&;

// Every sum is 8.
struct Product {
  double gemm(const kernels::GemmOptions& options) const {
    kernels::gemm(device.create_stream(), a, a, c, options);
    return out.download_as(bf16)[0];
  }

  double grouped_gemm(const kernels::GemmOptions& options) const {
    const Buffer offsets = device.upload(std::vector{8});
    kernels::grouped_gemm(device.create_stream(), a, ones.tensor(bf16, {1, 8, 8}), c,
                          offsets.tensor(s32, {1}), options);
    return out.download_as(bf16)[0];
  }

  Device device = strict_cpu();
  Buffer ones = device.upload_as(bf16, std::vector(64, 1.0));
  Buffer out = device.allocate(128);
  Tensor a = ones.tensor(bf16, {8, 8});
  Tensor c = out.tensor(bf16, {8, 8});
};

EpilogueStep adding(double addend, const std::string& name = "add") {
  return {name, {}, [addend](Element e) { e.k.set(e.value, e.value + addend); }};
}

std::string variant_of(const EpilogueStep& step) {
  return kernels::plan_gemm({}, {8, 8, 8}, {step}).variant;
}

TEST_CASE("a step's name may be reused with another constant") {
  const Product product;
  kernels::GemmTuning tuning;
  tuning.set(product.device.info(), {8, 8, 8}, {adding(0)}, {.tile_m = 64, .tile_n = 32});
  for (const double addend : {1.0, 2.0}) {
    CHECK(product.gemm({.epilogue = {adding(addend)}}) == 8 + addend);
    CHECK(product.gemm({.epilogue = {adding(addend)}, .tuning = &tuning}) == 8 + addend);
    CHECK(product.grouped_gemm({.epilogue = {adding(addend)}}) == 8 + addend);
  }
}

TEST_CASE("a step follows what it refers to, and is built once for each value") {
  const Product product;
  double factor = 2;
  int calls = 0;
  const EpilogueStep step = {"scale", {}, [&](Element e) {
                               ++calls;
                               e.k.set(e.value, e.value * factor);
                             }};
  CHECK(product.gemm({.epilogue = {step}}) == 16);
  factor = 3;
  CHECK(product.gemm({.epilogue = {step}}) == 24);
  calls = 0;
  factor = 2;
  CHECK(product.gemm({.epilogue = {step}}) == 16);
  CHECK(calls == 1);

  // Its kernel would otherwise be kept under the name of the code for 4.
  factor = 4;
  const Plan stale = kernels::plan_gemm(product.device.info(), {8, 8, 8}, {step});
  factor = 5;
  CHECK(has(error_of([&] { product.device.load(stale); }).message, "than when it was planned"));
  factor = 4;
  CHECK(product.gemm({.epilogue = {step}}) == 32);
}

TEST_CASE("only a library step's own code passes for it") {
  const Product product;
  EpilogueStep replaced = epilogues::relu();
  replaced.apply = adding(2).apply;
  CHECK(product.gemm({.epilogue = {epilogues::relu()}}) == 8);
  CHECK(product.gemm({.epilogue = {adding(1, "relu")}}) == 9);
  CHECK(product.gemm({.epilogue = {replaced}}) == 10);

  replaced.apply = epilogues::gelu().apply;
  CHECK(variant_of(replaced) != variant_of(epilogues::relu()));
}

TEST_CASE("a variant tells inputs and targets apart") {
  const auto taking = [](const char* name) {
    return EpilogueStep{
        "take", {{"x"}, {"y"}}, [name](Element e) { e.k.set(e.value, e.input(name)); }};
  };
  CHECK(variant_of(taking("x")) == variant_of(taking("x")));
  CHECK(variant_of(taking("x")) != variant_of(taking("y")));

  EpilogueStep always_read = epilogues::alpha_beta(bf16);
  always_read.inputs.back().factor.clear();
  CHECK(variant_of(always_read) != variant_of(epilogues::alpha_beta(bf16)));
  CHECK(kernels::plan_gemm({.target = "sm_80"}, {8, 8, 8}).variant !=
        kernels::plan_gemm({.target = "sm_120"}, {8, 8, 8}).variant);
}

}  // namespace
}  // namespace warpsmith::test
