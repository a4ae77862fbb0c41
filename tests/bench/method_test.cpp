// The benchmark's method: its samples, its rotation of buffers, its tuner and its means.
#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/baselines/cublas.hpp"
#include "bench/output/report_files.hpp"
#include "bench/output/svg.hpp"
#include "bench/workloads/gemm_reference.hpp"
#include "embedding/fixtures.hpp"
#include "harness/harness.hpp"
#include "kernels/row_kernels.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::test {
namespace {

using bench::HostArray;

constexpr double unwritten = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("a sample of rows has both ends and a row of each band") {
  CHECK(bench::sample_rows(0, 4).empty());
  CHECK(bench::sample_rows(3, 4) == std::vector<std::int64_t>{0, 1, 2});
  const std::vector<std::int64_t> rows = bench::sample_rows(6400, 100);
  CHECK(rows.front() == 0);
  CHECK(rows.back() == 6399);
  CHECK(rows.size() <= 102);
  for (std::int64_t band = 0; band < 100; ++band) {
    CHECK(*std::ranges::lower_bound(rows, 64 * band) < 64 * (band + 1));
  }
}

TEST_CASE("a host array decodes every type as the library does") {
  for (const Type dtype : {e4m3, e5m2, f16, bf16, f32, f64}) {
    HostArray array(dtype, 3);
    array.set(0, -1.5);
    array.set(1, 0.25);
    array.set(2, unwritten);
    CHECK(array.values(0, 2) == std::vector{-1.5, 0.25});
    CHECK(array.dot(0, std::vector{2.0, 4.0}) == -2);
    CHECK(array.find_not_finite() == 2);
    CHECK(array.find_difference(array, {1, 1}) == 2);
    CHECK_THROWS(array.values(2, 2));
  }
}

// With A all zeros the right C is too, at a size whose whole reference would take a minute.
TEST_CASE("the sample of a large GEMM finds any wrong tile and any unwritten element") {
  constexpr std::int64_t size = 2048;
  bench::GemmInputs inputs(bench::GemmKind::plain, {bf16, {size, size, 8192}});
  inputs.a = HostArray(bf16, inputs.a.size());
  const bench::GemmReference reference(inputs);
  const HostArray right(bf16, size * size);
  CHECK_NOTHROW(reference.compare(right));
  for (const std::int64_t corner : {std::int64_t{0}, 704 * size + 1152, 1984 * size + 1984}) {
    HostArray c = right;
    for (std::int64_t i = 0; i < 64 * 64; ++i) {
      c.set(corner + i / 64 * size + i % 64, 1);
    }
    CHECK(error_of([&] { reference.compare(c); }).kind == "mismatch");
  }
  HostArray c = right;
  c.set(777 * size + 333, unwritten);
  CHECK(has(error_of([&] { reference.compare(c); }).message, "element [777, 333]"));
}

std::int64_t evaluated_rows = 0;

TEST_CASE("a large row problem evaluates a sample once and still finds an unwritten element") {
  bench::RowOperation zeros = row_operation("softmax");
  zeros.formula.of_row = [](const bench::RowValues& in, Type) {
    ++evaluated_rows;
    return std::vector(1, bench::ExpectedRow(in[0].size()));
  };
  const kernels::RowProblem problem = {16384, 1024, bf16};
  bench::RowOperands<HostArray> operands = bench::random_operands(zeros, problem);
  operands.outputs.emplace_back(bf16, problem.rows * problem.width);
  const bench::RowReference reference(zeros, problem, operands);
  const std::int64_t sampled = evaluated_rows;
  CHECK(sampled < problem.rows / 8);
  reference.compare(operands);
  CHECK(evaluated_rows == sampled);
  for (const std::int64_t row : {5001, 5002, 5003}) {
    bench::RowOperands<HostArray> spoiled = operands;
    spoiled.outputs[0].set(row * problem.width + 7, unwritten);
    CHECK(has(error_of([&] { reference.compare(spoiled); }).message,
              "element [" + std::to_string(row) + ", 7]"));
  }
}

TEST_CASE("the buffers that rotate are three times the device's last cache") {
  CHECK(count_buffer_sets({.cache_bytes = 50U << 20U}, 10 << 20) == 15);
  CHECK(count_buffer_sets({.cache_bytes = 256U << 20U}, 10 << 20) == 77);
  CHECK(count_buffer_sets({.cache_bytes = 256U << 20U}, 1e9) == 1);
}

TEST_CASE("the default wins unless another choice is clearly faster") {
  CHECK(pick_winner({100, 99.9, 101}) == 0);
  CHECK(pick_winner({100, 99, 95, 97}) == 2);
  CHECK(pick_winner({100}) == 0);
}

int workloads_made = 0;

TEST_CASE("tune makes one workload for all choices and verifies each choice's own code",
          "[stand-in]") {
  NEEDS_STAND_IN();
  bench::Benchmark kernel = bench::find_benchmark("gemm_swiglu");
  kernel.new_workload = [usual = kernel.new_workload](const auto&... arguments) {
    ++workloads_made;
    return usual(arguments...);
  };
  KernelDescription description = *kernel.description;
  kernel.description = &description;
  description.choices = [usual = description.choices](const DeviceInfo& device,
                                                      const KernelCall& call) {
    Choices choices = usual(device, call);
    choices.list.resize(1);
    kernels::EpilogueStep ungated = kernels::epilogues::swiglu();
    ungated.name = "ungated";
    ungated.apply = [](const kernels::EpilogueElement&) {
    };
    choices.list.push_back({"wrong", kernels::plan_gemm(device, {8, 16, 8}, {ungated})});
    return choices;
  };
  const Stream stream = Device::cuda().create_stream();
  const Tuned tuned = bench::tune(stream, kernel, {bf16, {8, 16, 8}}, {});
  CHECK(workloads_made == 1);
  REQUIRE(tuned.trials.size() == 2);
  CHECK(!tuned.trials[0].mismatch);
  CHECK(tuned.trials[1].mismatch);
  CHECK(tuned.winner == 0);
}

TEST_CASE("a row workload launches the choice that it is given", "[stand-in]") {
  NEEDS_STAND_IN();
  const bench::Benchmark kernel = bench::find_benchmark("softmax");
  const Stream stream = Device::cuda().create_stream();
  const Choices choices = kernel.choices(stream.device().info(), kernel.small);
  const std::unique_ptr<bench::Workload> workload = kernel.workload(stream, kernel.small);
  workload->use({stream.device(), choices.list.at(1).plan});
  const std::uint64_t loads = stand_in_controls()->count_calls("cuModuleLoad");
  workload->verify();
  CHECK(stand_in_controls()->count_calls("cuModuleLoad") == loads);
}

TEST_CASE("a plan that asks for a workspace is launched with one") {
  const Device device = Device::cpu();
  const Plan plan = kernels::plan_rms_norm_backward(device.info(), {1, 8, f32});
  REQUIRE(plan.workspace_bytes > 0);
  const Buffer zeros = device.upload(std::vector<float>(8, 0));
  const Buffer dx = device.upload(std::vector<float>(8, 1));
  const Tensor row = zeros.tensor(f32, {1, 8});
  LoadedPlan(device, plan)
      .launch(device.create_stream(), {row, zeros.tensor(f32, {8}), row, dx.tensor(f32, {1, 8})},
              std::array{Number(1.0)});
  CHECK(dx.download<float>() == std::vector<float>(8, 0));
}

TEST_CASE("shapes beside the suite have a mean of their own") {
  const bench::Benchmark gemm = bench::find_benchmark("gemm");
  bench::Report report;
  const auto add = [&](const bench::Problem& problem, double speed) {
    report.results.push_back({.kernel = &gemm,
                              .problem = problem,
                              .ours = {10, 10},
                              .baseline = Timing{10 * speed, 10 * speed}});
  };
  add(gemm.suite[0], 1);
  add(gemm.suite[1], 4);
  add({bf16, {2560, 2560, 2560}}, 0.25);
  add({bf16, {1280, 4096, 4096}}, 1);
  const std::string table = bench::results_table(report);
  CHECK(has(table, "gemm: geometric mean 2.000x, lowest 1.000x\n"));
  CHECK(has(table, "gemm, prefill: geometric mean 0.500x, lowest 0.250x\n"));
}

TEST_CASE("text in a drawing is escaped") {
  bench::Svg svg(100, 20, 12);
  svg.text(1, 2.5, "a < b && c > d\x01</text>", "fill='red'");
  CHECK(
      has(svg.document(),
          "<text x='1' y='2.5' fill='red'>a &#60; b &#38;&#38; c &#62; d &#60;/text&#62;</text>"));
  bench::Report report;
  report.device = DeviceInfo{.name = "R&D <board>"};
  CHECK(has(to_svg(report), "on R&#38;D &#60;board&#62;: "));
}

TEST_CASE("a described workload notices a kernel that computes something else") {
  const Stream stream = Device::cpu().create_stream();
  bench::Benchmark add = bench::find_benchmark("vector_add");
  CHECK_NOTHROW(add.workload(stream, {s16, {100}})->verify());
  add.new_workload = bench::find_benchmark("map").new_workload;
  CHECK(error_of([&] { add.workload(stream, add.small)->verify(); }).kind == FindingKind::mismatch);
}

TEST_CASE("a library that only pip has installed is found") {
  NEEDS_TOOL("python3");
  const TempFolder site;
  const ScopedVariable path("PYTHONPATH", site.path().string());
  CHECK_THROWS_AS(bench::cublas::open_library("libsample", "it"), Unavailable);
  for (const char* file :
       {"nvidia/cublas/lib/libsample.so.12", "nvidia/cu13/lib/libsample.so.13"}) {
    const std::filesystem::path installed = site.path() / file;
    std::filesystem::create_directories(installed.parent_path());
    std::filesystem::create_symlink(WARPSMITH_SHARED_LIBRARY, installed);
    CHECK(bench::cublas::files_from_pip("libsample").at(0) == installed);
    CHECK(bench::cublas::open_library("libsample", "it").has("warpsmith_version"));
  }
}

}  // namespace
}  // namespace warpsmith::test
