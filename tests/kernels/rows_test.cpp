// What holds for all the row kernels, and their special values.
#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/harness.hpp"
#include "kernels/row_call.hpp"
#include "kernels/strided_array.hpp"
#include "warpsmith/kernels/layer_norm.hpp"
#include "warpsmith/kernels/softmax.hpp"
#include "warpsmith/kernels/swiglu.hpp"

namespace warpsmith::test {
namespace {

using bench::HostArray;
using bench::RowOperands;
using bench::RowOperation;
using bench::RowWorkload;
using kernels::RowProblem;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Teams of part of a warp, a block and a cluster. A full run adds rows that take two passes.
std::vector<std::int64_t> widths_of_each_team() {
  std::vector<std::int64_t> widths = {24, 1000, 16392};
  if (is_full_run()) {
    widths.push_back(270000);
  }
  return widths;
}

void check_random(const Stream& stream, const RowOperation& operation, const RowProblem& problem) {
  INFO(operation.name << " " << to_string(problem.dtype) << " " << problem.rows << "x"
                      << problem.width);
  CHECK_NOTHROW(RowWorkload(stream, operation, problem).verify());
}

// Gives the value of an element of the first input, from its random one.
using RowPattern = std::function<double(std::int64_t column, double random)>;

// Gives the first output, which has matched the reference.
HostArray check_rows(const Stream& stream, std::string_view kernel, Type dtype, std::int64_t width,
                     const std::vector<RowPattern>& patterns) {
  INFO(kernel << " " << to_string(dtype) << " " << width);
  RowWorkload workload(stream, row_operation(kernel), {std::ssize(patterns), width, dtype});
  HostArray& x = workload.operands().inputs[0];
  for (std::int64_t i = 0; i < x.size(); ++i) {
    x.set(i, patterns[i / width](i % width, x[i]));
  }
  REQUIRE_NOTHROW(workload.verify());
  return workload.operands().outputs[0];
}

RowPattern all(double value) {
  return [=](std::int64_t, double) {
    return value;
  };
}

RowPattern around(double mean) {
  return [=](std::int64_t, double random) {
    return mean + random;
  };
}

RowPattern one(std::int64_t at, double value) {
  return [=](std::int64_t column, double random) {
    return column == at ? value : random;
  };
}

std::int64_t count_nans(const HostArray& array) {
  return std::ranges::count_if(array.floats(), [](float value) { return std::isnan(value); });
}

// Where a matrix starts after an aligned address, and the gap after each row, in elements.
struct Padding {
  int start = 1;
  int gap = 3;
};

enum class Outputs : std::uint8_t { in_place, apart };

// The matrices take the paddings in turn.
void check_with_gaps(const Stream& stream, const RowOperation& operation, const RowProblem& problem,
                     Outputs outputs, const std::vector<Padding>& paddings) {
  INFO(operation.name << " " << to_string(problem.dtype) << " " << problem.width);
  RowOperands<HostArray> host = operands_for(operation, problem);
  std::vector<StridedArray> matrices;
  RowOperands<Tensor> tensors;
  const int first_output = outputs == Outputs::in_place ? 0 : operation.inputs;
  for (int i = 0; i < std::max(operation.inputs, first_output + operation.outputs); ++i) {
    const Padding padding = paddings[i % paddings.size()];
    matrices.emplace_back(stream.device(), host.inputs[i % operation.inputs],
                          Extents{problem.rows, problem.width},
                          Extents{problem.width + padding.gap, 1}, padding.start);
    if (i < operation.inputs) {
      tensors.inputs.push_back(matrices.back().tensor());
    }
    if (i >= first_output) {
      tensors.outputs.push_back(matrices.back().tensor());
    }
  }
  call_row_kernel(stream, operation, problem, tensors, host);
  for (int i = 0; i < operation.outputs; ++i) {
    host.outputs.push_back(matrices[first_output + i].download());
  }
  CHECK_NOTHROW(bench::compare_with_reference(operation, problem, host));
}

std::vector<RowProblem> with_other_vectors(const RowOperation& operation,
                                           const std::vector<std::int64_t>& widths) {
  std::vector<RowProblem> problems;
  for (const std::int64_t width : operation.vectors > 0 ? widths : std::vector<std::int64_t>()) {
    problems.push_back({.rows = 3, .width = width, .weight = {true, f32}, .bias = {false}});
    problems.push_back({.rows = 3, .width = width, .weight = {false}, .bias = {true, f16}});
    problems.push_back({.rows = 3, .width = width, .weight = {false}, .bias = {false}});
    problems.push_back({.rows = 3, .width = width, .dtype = f32, .weight = {true, bf16}});
  }
  return problems;
}

// The widths reach every access size and team, and rows that end inside a chunk.
TEST_ON_EVERY_DEVICE(widths, "row kernels match float64 at any width") {
  const Stream stream = device.create_stream();
  for (const RowOperation& operation : row_operations()) {
    for (const Type dtype : {f32, f16, bf16}) {
      for (const std::int64_t width : {1, 2, 7, 8, 100, 128, 1000, 1026, 4096, 4097, 5120}) {
        check_random(stream, operation, {width < 128 ? 133 : 3, width, dtype});
      }
    }
  }
}

TEST_ON_EVERY_DEVICE(wide, "row kernels match float64 in clusters and in two passes") {
  std::vector<RowProblem> problems = {{2, 40008, f16}, {1, 262144, f32}, {1, 270000, bf16}};
  if (is_full_run()) {
    for (const Type dtype : {f32, f16, bf16}) {
      for (const std::int64_t width : {32768, 50257, 131072, 262143, 262144, 300001}) {
        problems.push_back({3, width, dtype});
      }
    }
  }
  const Stream stream = device.create_stream();
  for (const RowOperation& operation : row_operations()) {
    for (const RowProblem& problem : problems) {
      check_random(stream, operation, problem);
    }
  }
}

TEST_ON_EVERY_DEVICE(in_place, "row kernels work in place on strided and misaligned rows") {
  const Stream stream = device.create_stream();
  for (const RowOperation& operation : row_operations()) {
    for (const std::int64_t width : widths_of_each_team()) {
      check_with_gaps(stream, operation, {2, width, bf16}, Outputs::in_place, {{}});
    }
  }
}

// Over eight rows, each matrix has every alignment, and so has each against any other. The widths
// fill a chunk to its last access, or need one access more.
TEST_ON_EVERY_DEVICE(peeled, "row kernels peel rows of any alignment, alike or not") {
  const Stream stream = device.create_stream();
  const std::vector<Padding> alike = {{0, 0}};
  const std::vector<Padding> unlike = {{0, 0}, {3, 1}, {5, 2}, {2, 7}};
  for (const RowOperation& operation : row_operations()) {
    for (const RowProblem& problem :
         {RowProblem{9, 279, bf16}, {9, 281, f16}, {5, 139, f32}, {5, 141, f32}, {9, 2071, f16}}) {
      check_with_gaps(stream, operation, problem, Outputs::apart, alike);
      check_with_gaps(stream, operation, problem, Outputs::apart, unlike);
      check_with_gaps(stream, operation, problem, Outputs::in_place, unlike);
    }
    check_with_gaps(stream, operation, {2, 16411, bf16}, Outputs::in_place, unlike);
  }
}

// The widths are those of part of a warp, of narrow accesses, of a block, and of peeled rows.
TEST_ON_EVERY_DEVICE(vectors, "the norms take a weight and a bias of any type, or none") {
  const Stream stream = device.create_stream();
  for (const RowOperation& operation : row_operations()) {
    for (const RowProblem& problem : with_other_vectors(operation, {24, 37, 2048, 2071})) {
      check_with_gaps(stream, operation, problem, Outputs::apart, {{0, 0}});
    }
  }
}

TEST_CASE("the norms take other vectors in two passes, and on AMD") {
  const Stream ampere = strict_cpu({.target = "sm_80"}).create_stream();
  for (const std::string_view name : {"layer_norm", "layer_norm_backward"}) {
    check_with_gaps(ampere, row_operation(name), {1, 32800, bf16, 16, true, {true, f32}, {false}},
                    Outputs::apart, {{0, 0}});
  }
  const Stream amd = strict_cpu({.target = "gfx942"}).create_stream();
  const RowOperation& operation = row_operation("rms_norm");
  for (const RowProblem& problem : with_other_vectors(operation, {24, 37, 2048, 2071, 16400})) {
    check_with_gaps(amd, operation, problem, Outputs::apart, {{0, 0}});
  }
}

// The inputs are a slice of a transposed tensor, and the outputs are packed.
void check_nested(const Stream& stream, const RowOperation& operation, std::int64_t width) {
  INFO(operation.name << " " << width);
  const RowProblem problem = {30, width, bf16};
  const Extents shape = {2, 3, 5, width};
  RowOperands<HostArray> host = operands_for(operation, problem);
  RowOperands<Tensor> tensors;
  for (const HostArray& input : host.inputs) {
    const Extents strides = {23 * width, width, 4 * width, 1};
    tensors.inputs.push_back(StridedArray(stream.device(), input, shape, strides).tensor());
  }
  std::vector<StridedArray> outputs;
  for (int i = 0; i < operation.outputs; ++i) {
    tensors.outputs.push_back(
        outputs.emplace_back(stream.device(), host.inputs[0], shape).tensor());
  }
  call_row_kernel(stream, operation, problem, tensors, host);
  for (const StridedArray& output : outputs) {
    host.outputs.push_back(output.download());
  }
  CHECK_NOTHROW(bench::compare_with_reference(operation, problem, host));
}

TEST_ON_EVERY_DEVICE(nested, "row kernels take rows that are not evenly spaced") {
  for (const std::int64_t width : {64, 301}) {
    for (const RowOperation& operation : row_operations()) {
      check_nested(device.create_stream(), operation, width);
    }
    check_nested(strict_cpu({.target = "gfx942"}).create_stream(), row_operation("rms_norm"),
                 width);
  }
}

// With no clusters, two passes begin at a width that is quick to check.
TEST_CASE("row kernels peel rows that take two passes") {
  const Stream stream = strict_cpu({.seed = 3, .target = "sm_80"}).create_stream();
  for (const RowOperation& operation : row_operations()) {
    check_with_gaps(stream, operation, {2, 32793, bf16}, Outputs::in_place, {{0, 0}, {3, 1}});
    check_with_gaps(stream, operation, {2, 32793, f32}, Outputs::apart, {{1, 0}, {2, 1}});
  }
}

TEST_CASE("the AMDGCN rms_norm peels rows of any alignment, alike or not") {
  const Stream stream = strict_cpu({.target = "gfx942"}).create_stream();
  for (const RowProblem& problem : {RowProblem{9, 535, bf16}, {9, 537, f16}, {5, 8205, f32}}) {
    check_with_gaps(stream, row_operation("rms_norm"), problem, Outputs::in_place, {{}});
    check_with_gaps(stream, row_operation("rms_norm"), problem, Outputs::apart, {{0, 0}, {3, 1}});
  }
}

TEST_CASE("a kernel that was planned for peeled rows serves every narrower one") {
  for (const std::string target : {"sm_90a", "gfx942"}) {
    const Device device = strict_cpu({.target = target});
    const RowOperation& operation = row_operation("rms_norm");
    const Kernel kernel = device.load(operation.plan(device.info(), {8, 279}));
    for (std::int64_t width = 1; width <= 41; width += 2) {
      INFO(target << " " << width);
      const RowProblem problem = {8, width};
      RowOperands<HostArray> host = bench::random_operands(operation, problem);
      const Buffer x = host.inputs[0].upload(device);
      const Buffer weight = host.vectors[0].upload(device);
      const bench::GuardedOutput y(device, bf16, problem.rows, width);
      kernel.launch(
          device.create_stream(),
          {x.tensor(bf16, {problem.rows, width}), weight.tensor(bf16, {width}), y.tensor()},
          {1e-5});
      host.outputs.push_back(y.download());
      CHECK_NOTHROW(bench::compare_with_reference(operation, problem, host));
    }
  }
}

// The teams are 10 and 80, of which 8 and all take rows, and then 2, whose rows differ in
// alignment.
TEST_CASE("rms_norm_backward peels each team's many rows") {
  const auto check = [](int multiprocessors, const RowProblem& problem) {
    const Stream stream = strict_cpu({.multiprocessors = multiprocessors}).create_stream();
    check_with_gaps(stream, row_operation("rms_norm_backward"), problem, Outputs::in_place,
                    {{0, 0}});
  };
  check(5, {19, 2051, bf16});
  check(5, {171, 301, f16});
  check(1, {7, 2051, bf16});
}

// The CPU device backs only the pages that are touched.
TEST_ON_EVERY_DEVICE(far_rows, "row kernels reach rows past 2^31 elements") {
  const RowProblem problem = {3, 40, bf16};
  constexpr std::int64_t stride = (std::int64_t{1} << 30) + 1024;
  constexpr std::size_t row_bytes = 80;
  const Buffer buffer = device.allocate(4 * stride + 5 * row_bytes);
  const auto matrix = [&](int index) {
    Tensor tensor = buffer.tensor(bf16, {problem.rows, problem.width}, index * row_bytes);
    tensor.strides = {stride, 1};
    return tensor;
  };
  const auto for_each_row = [&](HostArray& array, int index, const auto& move) {
    for (std::size_t row = 0; row < 3; ++row) {
      move(array.bytes().subspan(row * row_bytes, row_bytes), 2 * stride * row + index * row_bytes);
    }
  };
  for (const RowOperation& operation : row_operations()) {
    INFO(operation.name);
    RowOperands<HostArray> host = bench::random_operands(operation, problem);
    RowOperands<Tensor> tensors;
    for (int i = 0; i < operation.inputs; ++i) {
      for_each_row(host.inputs[i], i, [&](auto bytes, std::size_t at) { buffer.write(bytes, at); });
      tensors.inputs.push_back(matrix(i));
    }
    for (int i = 0; i < operation.outputs; ++i) {
      tensors.outputs.push_back(matrix(3 + i));
    }
    call_row_kernel(device.create_stream(), operation, problem, tensors, host);
    for (int i = 0; i < operation.outputs; ++i) {
      for_each_row(host.outputs.emplace_back(bf16, problem.rows * problem.width), 3 + i,
                   [&](auto bytes, std::size_t at) { buffer.read(bytes, at); });
    }
    CHECK_NOTHROW(bench::compare_with_reference(operation, problem, host));
  }
}

// With no rows, dweight is still written: it is 0.
TEST_ON_EVERY_DEVICE(nothing, "row kernels take no rows and no columns") {
  for (const RowOperation& operation : row_operations()) {
    for (const RowProblem& problem : {RowProblem{0, 8}, RowProblem{0, 9000}, RowProblem{4, 0}}) {
      check_random(device.create_stream(), operation, problem);
    }
  }
}

TEST_CASE("row kernels take more rows than a grid's y could", "[gpu][hardware]") {
  NEEDS_GPU();
  for (const RowOperation& operation : row_operations()) {
    check_random(Device::cuda().create_stream(), operation, {70000, 1032, bf16});
  }
}

TEST_CASE("row kernels are right in other orders of warps and blocks") {
  for (const std::uint64_t seed : {1, 2}) {
    const Stream stream = strict_cpu({.seed = seed}).create_stream();
    check_random(stream, row_operation("layer_norm"), {1, 16392, bf16});
    check_random(stream, row_operation("rms_norm_backward"), {9, 8200, bf16});
  }
}

TEST_ON_EVERY_DEVICE(large_means, "layer_norm loses nothing to a large mean") {
  const Stream stream = device.create_stream();
  for (const std::int64_t width : widths_of_each_team()) {
    check_rows(stream, "layer_norm", f32, width,
               {around(1e4), around(-1e6), all(1234.567), one(0, 1e4)});
    check_rows(stream, "layer_norm", f16, width, {around(1000), all(60000)});
    check_rows(stream, "layer_norm_backward", f32, width, {around(1e4), around(-1e6)});
  }
  // The first chunk's mean is far from the row's.
  const auto step = [](std::int64_t column, double random) {
    return (column < 131072 ? 1e5 : 1.01e5) + random;
  };
  check_rows(stream, "layer_norm", f32, 270000, {step});
}

TEST_ON_EVERY_DEVICE(norms_of_nan, "a NaN or an infinity spoils only its own row of a norm") {
  const Stream stream = device.create_stream();
  for (const std::int64_t width : widths_of_each_team()) {
    const std::vector rows = {one(width - 1, not_a_number), all(0), one(5, -infinity)};
    CHECK(count_nans(check_rows(stream, "layer_norm", bf16, width, rows)) == 2 * width);
    // An infinity scales the rest of its row to 0.
    CHECK(count_nans(check_rows(stream, "rms_norm", bf16, width, rows)) == width + 1);
    CHECK(count_nans(check_rows(stream, "rms_norm_backward", bf16, width, rows)) == 2 * width);
  }
}

TEST_ON_EVERY_DEVICE(softmax_of_nan, "softmax makes NaN of a row with NaN, +inf or only -inf") {
  const Stream stream = device.create_stream();
  for (const std::int64_t width : widths_of_each_team()) {
    const auto lone_nan = [](std::int64_t column, double) {
      return column == 9 ? not_a_number : -infinity;
    };
    const HostArray y = check_rows(
        stream, "softmax", f16, width,
        {all(-infinity), one(width - 1, not_a_number), one(3, infinity), lone_nan, around(0)});
    CHECK(count_nans(y) == 4 * width);
  }
}

TEST_ON_EVERY_DEVICE(softmax_of_extremes, "softmax takes masks and large values") {
  const Stream stream = device.create_stream();
  const auto masked_before = [](std::int64_t first) -> RowPattern {
    return [=](std::int64_t column, double random) {
      return column < first ? -infinity : random;
    };
  };
  for (const std::int64_t width : widths_of_each_team()) {
    const HostArray y = check_rows(stream, "softmax", f32, width,
                                   {masked_before(width - 1), around(1e6), one(1, 3e38),
                                    all(std::numeric_limits<float>::lowest())});
    CHECK(y[0] == 0);
    CHECK(count_nans(y) == 0);
  }
  // In two passes, with nothing in the first chunk.
  CHECK(count_nans(check_rows(stream, "softmax", bf16, 270000, {masked_before(200000)})) == 0);
}

TEST_ON_EVERY_DEVICE(swiglu_of_extremes, "swiglu saturates, and makes NaN of -inf") {
  const HostArray y = check_rows(
      device.create_stream(), "swiglu", f32, 8,
      {around(200), around(-200), around(-80), all(infinity), all(-infinity), all(not_a_number)});
  CHECK(count_nans(y) == 16);
}

TEST_ON_EVERY_DEVICE(halves, "swiglu takes the halves of one matrix") {
  const Buffer both = device.upload(std::vector<float>{0, 100, 5, 2, -200, 1, 3, 4});
  const Buffer y = device.allocate(4 * sizeof(float));
  Tensor gate = both.tensor(f32, {2, 2});
  Tensor up = both.tensor(f32, {2, 2}, 2 * sizeof(float));
  gate.strides = {4, 1};
  up.strides = {4, 1};
  kernels::swiglu(device.create_stream(), gate, up, y.tensor(f32, {2, 2}));
  const std::vector<float> expected = {0, 200, 0, 2.9242343F};
  const std::vector<float> got = y.download<float>();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(std::abs(got[i] - expected[i]) < 1e-4);
  }
}

TEST_CASE("row kernels refuse what they cannot serve and give the reason") {
  for (const RowOperation& operation : row_operations()) {
    const auto refusal = [&](const DeviceInfo& device, const RowProblem& problem) {
      return error_of([&] { operation.plan(device, problem); }).message;
    };
    CHECK(has(refusal({}, {1, 8, f64}), std::string(operation.name) + ": the type must be f32"));
    CHECK(has(refusal({}, {-1, 8}), "the row count"));
    CHECK(has(refusal({}, {1, std::int64_t{1} << 31}), "the width"));
    CHECK(has(refusal({.target = "sm_75"}, {1, 8}), "sm_80"));
  }
  CHECK(row_operations().size() >= 6);
  CHECK(has(error_of([] { kernels::plan_softmax({}, {1, 8, f32, 2}); }).message, "at least 4"));
  const Stream stream = strict_cpu().create_stream();
  const Buffer data = stream.device().allocate(256);
  const Tensor x = data.tensor(f32, {2, 8});
  const Tensor vector = data.tensor(f32, {8});
  Tensor overlapping = x;
  overlapping.strides = {4, 1};
  CHECK(has(error_of([&] { kernels::softmax(stream, vector, vector); }).message, "rank 2"));
  CHECK(has(error_of([&] { kernels::softmax(stream, x, overlapping); }).message, "put two in one"));
  CHECK(has(error_of([&] { kernels::swiglu(stream, x, data.tensor(f16, {2, 8}), x); }).message,
            "'up' must be f32"));
  CHECK(has(
      error_of([&] { kernels::layer_norm(stream, x, vector, data.tensor(f32, {4}), x); }).message,
      "'bias'"));
}

TEST_CASE("the reference of a row kernel notices a wrong element") {
  for (const RowOperation& operation : row_operations()) {
    const RowProblem problem = {2, 8, f32};
    RowWorkload workload(strict_cpu().create_stream(), operation, problem);
    workload.verify();
    RowOperands<HostArray>& operands = workload.operands();
    HostArray& output = operands.sums.empty() ? operands.outputs.back() : operands.sums.back();
    output.set(5, output[5] * 1.001);
    CHECK(
        has(error_of([&] { bench::compare_with_reference(operation, problem, operands); }).message,
            "element [0, 5]"));
  }
}

TEST_ON_EVERY_DEVICE(contenders, "the launchers that bench times for a row kernel run") {
  for (const RowOperation& operation : row_operations()) {
    const Stream stream = device.create_stream();
    RowWorkload workload(stream, operation, {5, 72, bf16});
    const bench::Contenders set = workload.new_buffer_set();
    CHECK_NOTHROW(set.ours());
    CHECK_NOTHROW(set.baseline());
    CHECK_NOTHROW(stream.synchronize());
  }
}

}  // namespace
}  // namespace warpsmith::test
