#include "warpsmith/kernels/grouped_gemm.hpp"

#include <algorithm>
#include <cmath>

#include "harness/blackwell.hpp"
#include "kernels/gemm_case.hpp"

namespace warpsmith::test {
namespace {

using kernels::Major;

void check_groups(const Device& device, std::int64_t m, const std::vector<std::int32_t>& offsets,
                  Major b_major = Major::k, Type out = bf16, bool zero_unused_rows = false) {
  constexpr std::int64_t n = 136;
  constexpr std::int64_t k = 72;
  const auto groups = std::ssize(offsets);
  const Strided a(device, bf16, {m, k}, {k, 1}, 1);
  const Strided b(device, bf16, {groups, n, k}, padded_strides({groups, n, k}, b_major, 8), 2);
  const Strided bias(device, f32, {groups, n}, {n, 1}, 3);
  const Strided c(device, out, {m, n}, {n + 8, 1}, std::nullopt);
  const Buffer ends = device.upload(offsets);
  kernels::grouped_gemm(device.create_stream(), a.tensor(), b.tensor(), c.tensor(),
                        ends.tensor(s32, {groups}),
                        {.epilogue = {kernels::epilogues::bias(f32)},
                         .tensors = {bias.tensor()},
                         .zero_unused_rows = zero_unused_rows});
  c.check([&](std::int64_t /*batch*/, std::int64_t row, std::int64_t column) {
    const std::int64_t group =
        std::ranges::find_if(offsets, [&](std::int32_t end) { return row < end; }) -
        offsets.begin();
    if (group == groups) {
      return zero_unused_rows ? 0 : std::nan("");
    }
    double sum = bias.at(0, group, column);
    for (int depth = 0; depth < k; ++depth) {
      sum += a.at(0, row, depth) * b.at(group, column, depth);
    }
    return sum;
  });
}

TEST_ON_HOPPER_AND_BLACKWELL(ragged, "grouped_gemm takes ragged and empty groups") {
  check_groups(device, 420, {0, 0, 1, 18, 18, 300, 416, 420, 420});
  check_groups(device, 1030, {513, 1024}, Major::mn);
  check_groups(device, 40, {7, 40}, Major::k, f32);
  check_groups(device, 0, {0, 0});
  check_groups(device, 9, {0});
}

// Some groups end in the even block's rows, and some in the odd block's.
TEST_CASE("a pair of Blackwell's blocks stops at the end of each group") {
  const Device one_pair = blackwell_cpu({.multiprocessors = 2});
  const kernels::GemmProblem problem = {.m = 2040, .n = 136, .k = 72, .batches = 4};
  REQUIRE(has(kernels::plan_grouped_gemm(one_pair.info(), problem).variant, ".pair"));
  check_groups(one_pair, problem.m, {300, 300, 1000, 2024});
}

TEST_ON_HOPPER_AND_BLACKWELL(wild, "grouped_gemm stays in bounds whatever the offsets") {
  check_groups(device, 100, {-5, 60, 30, 2'000'000'000, 80});
}

TEST_ON_HOPPER_AND_BLACKWELL(zeroed, "grouped_gemm can clear the rows that are in no group") {
  const auto check = [&](std::int64_t m, const std::vector<std::int32_t>& offsets, Type out) {
    check_groups(device, m, offsets, Major::k, out, true);
  };
  check(40, {2, 19}, bf16);
  check(40, {-5, 30, 9}, f32);
  check(9, {-5}, f16);
  check(9, {2'000'000'000, 3}, bf16);
  check(9, {}, bf16);
  check(0, {0}, bf16);
  check(1100, {3}, bf16);
}

TEST_CASE("grouped_gemm refuses what it cannot serve and gives the reason") {
  const auto refusal = [](const kernels::GemmProblem& problem, const char* target = "sm_90a") {
    return error_of([&] { kernels::plan_grouped_gemm({.target = target}, problem); }).message;
  };
  CHECK(has(refusal({8, 8, 8}), "the number of groups"));
  CHECK(has(refusal({.m = 8, .n = 8, .k = 9, .batches = 2}), "aligned to 16 bytes"));
  CHECK(has(refusal({.m = 8, .n = 8, .k = 8, .batches = 2}, "sm_80"), "needs sm_90a"));
  CHECK(has(refusal({.m = 8, .n = 8, .k = 8, .a_major = Major::mn, .batches = 2}),
            "a must be K-major"));
}

}  // namespace
}  // namespace warpsmith::test
