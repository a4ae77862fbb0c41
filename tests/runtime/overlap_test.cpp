#include "runtime/binding/overlap.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <random>
#include <set>

#include "harness/harness.hpp"
#include "warpsmith/kernels/reduce.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/kernels/softmax.hpp"
#include "warpsmith/kernels/swiglu.hpp"

namespace warpsmith::test {
namespace {

// No element is ever read, so any address serves.
Tensor view_at(std::uintptr_t offset, Type dtype, Extents shape, Extents strides) {
  constexpr std::uintptr_t base = std::uintptr_t{1} << 40U;
  return {std::bit_cast<void*>(base + offset), {}, dtype, shape, strides};
}

Tensor random_view(std::mt19937& random) {
  const Type dtype = std::array{u8, f16, f32}.at(random() % 3);
  std::vector<std::int64_t> shape(1 + random() % 3);
  std::vector<std::int64_t> strides;
  for (std::int64_t& size : shape) {
    size = 1 + static_cast<int>(random() % 5);
    strides.push_back((1 + static_cast<int>(random() % 24)) * (random() % 4 == 0 ? -1 : 1));
  }
  return view_at(random() % 32 * size_of(dtype), dtype, Extents(shape), Extents(strides));
}

std::vector<std::intptr_t> bytes_of(const Tensor& tensor) {
  const int element = size_of(tensor.dtype);
  std::vector<std::intptr_t> bytes(element);
  std::iota(bytes.begin(), bytes.end(), reinterpret_cast<std::intptr_t>(tensor.data));
  for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
    const std::vector<std::intptr_t> first = bytes;
    for (std::int64_t i = 1; i < tensor.shape[d]; ++i) {
      for (const std::intptr_t byte : first) {
        bytes.push_back(byte + i * tensor.strides[d] * element);
      }
    }
  }
  return bytes;
}

TEST_CASE("overlap agrees with listing every byte of small random views") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::array<int, 2> answers = {};
  for (int round = 0; round < 5000; ++round) {
    INFO(round);
    const Tensor a = random_view(random);
    const Tensor b = random_view(random);
    const std::vector<std::intptr_t> listed = bytes_of(a);
    const std::set<std::intptr_t> of_a(listed.begin(), listed.end());
    const bool is_shared =
        std::ranges::any_of(bytes_of(b), [&](std::intptr_t byte) { return of_a.contains(byte); });
    REQUIRE(overlap(a, b) == (is_shared ? Overlap::certain : Overlap::none));
    REQUIRE(self_overlap(a) == (of_a.size() < listed.size() ? Overlap::certain : Overlap::none));
    ++answers.at(is_shared ? 1 : 0);
  }
  CHECK(std::ranges::min(answers) > 1000);
}

TEST_CASE("the slices that models make are shown to be apart at any size") {
  constexpr std::int64_t rows = 50'000'000;
  const auto heads = [](std::uintptr_t part) {
    return view_at(part * 8192, f16, {64, 32, 500'000, 128}, {500'000LL * 12288, 128, 12288, 1});
  };
  CHECK_FALSE(may_overlap(heads(0), heads(1)));
  CHECK(may_overlap(heads(0), heads(3)));
  CHECK(self_overlap(heads(0)) == Overlap::none);
  // Even rows against every sixth odd one, and a matrix against the transpose of its other half.
  CHECK_FALSE(
      may_overlap(view_at(0, u8, {rows, 64}, {256, 1}), view_at(64, u8, {rows, 64}, {384, 1})));
  CHECK_FALSE(
      may_overlap(view_at(0, u8, {rows, 64}, {128, 1}), view_at(64, u8, {64, rows}, {1, 128})));
  CHECK_FALSE(may_overlap(view_at(0, f32, {0, 4}, {}), view_at(0, f32, {4}, {})));
  CHECK(may_overlap(view_at(0, f32, {2}, {1LL << 62U}), view_at(64, f32, {4}, {})));
}

struct Matrices {
  Tensor columns(std::size_t first_element) const {
    Tensor slice = all.tensor(f32, {16, 64}, first_element * sizeof(float));
    slice.strides = {192, 1};
    return slice;
  }

  Device device = Device::cpu();
  Stream stream = device.create_stream();
  Buffer all = device.upload(std::vector(17 * 192, 1.0F));
};

TEST_CASE("column slices of one matrix may be written, and shifted ones may not") {
  const Matrices m;
  kernels::swiglu(m.stream, m.columns(0), m.columns(64), m.columns(128));
  CHECK(m.all.download<float>()[15 * 192 + 128] == Approx(0.7310586));
  for (const std::size_t shift : {4, 60, 192, 132}) {
    const Diagnostic error =
        error_of([&] { kernels::softmax(m.stream, m.columns(0), m.columns(shift)); });
    CHECK(error.kind == "argument");
    CHECK(has(error.message, "'y' is written, and overlaps 'x'"));
  }
}

TEST_CASE("an operation of two launches is refused before the first writes anything") {
  const Matrices m;
  const Buffer ones = m.device.upload(std::vector(32, 1.0F));
  const Buffer dx = m.device.upload(std::vector(16, 7.0F));
  const Tensor workspace = m.device.allocate(1 << 16).tensor(u8, {1 << 16});
  const Tensor x = ones.tensor(f32, {2, 8});
  const Tensor weight = ones.tensor(f32, {8}, 64);
  const auto refusal = [&](const Tensor& dweight) {
    const auto call = [&] {
      kernels::rms_norm_backward(m.stream, x, weight, x, dx.tensor(f32, {2, 8}), dweight,
                                 workspace);
    };
    return error_of(call).message;
  };
  CHECK(has(refusal(dx.tensor(f32, {8}, 32)), "'dweight' is written, and overlaps 'dx'"));
  CHECK(has(refusal(ones.tensor(f32, {8})), "overlaps 'x'"));
  CHECK(has(refusal(weight), "overlaps 'weight'"));
  CHECK(has(refusal({workspace.data, {}, f32, {8}}), "overlaps 'workspace'"));
  CHECK(has(refusal({m.all.data(), {}, f32, {8}, {2}}), "must be packed"));
  CHECK(dx.download<float>() == std::vector(16, 7.0F));
}

TEST_CASE("the result of a reduction is none of its inputs") {
  const Matrices m;
  const Tensor parts = m.device.allocate(16).tensor(f32, {4});
  const auto reduce = [&] {
    kernels::reduce(m.stream, kernels::Reduction::sum, m.all.tensor(f32, {100}), parts,
                    m.all.tensor(f32, {1}, 40));
  };
  CHECK(has(error_of(reduce).message, "'result' is written, and overlaps 'x'"));
}

TEST_CASE("a copy does not overlap its source") {
  const Matrices m;
  auto* bytes = static_cast<std::byte*>(m.all.data());
  CHECK(has(error_of([&] { m.stream.copy(bytes + 4, bytes, 8); }).message, "overlaps"));
  CHECK_NOTHROW(m.stream.copy(bytes + 8, bytes, 8));
}

}  // namespace
}  // namespace warpsmith::test
