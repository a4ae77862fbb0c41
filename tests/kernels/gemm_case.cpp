#include "kernels/gemm_case.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"
#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::test {
namespace {

using kernels::Major;
using Kind = kernels::EpilogueInput::Kind;

constexpr int guard = 64;
constexpr int scale_block = 128;

std::int64_t span_of(const Extents& shape, const Extents& strides) {
  std::int64_t span = 1;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    span += std::max<std::int64_t>(shape[d] - 1, 0) * strides[d];
  }
  return span;
}

bench::HostArray all_nan(Type dtype, std::int64_t size) {
  bench::HostArray array(dtype, size);
  std::ranges::fill(array.bytes(), std::byte{0xFF});
  return array;
}

// The tensors of a case, and its launch.
class Run {
 public:
  Run(const Device& device, const GemmCase& test)
      : device_(device),
        test_(test),
        problem_(test.problem),
        columns_(std::ranges::any_of(test.epilogue, &kernels::EpilogueStep::is_gate)
                     ? problem_.n / 2
                     : problem_.n),
        a_(matrix(problem_.dtype, problem_.m, problem_.k, problem_.a_major, 1)),
        b_(matrix(problem_.dtype, problem_.n, problem_.k, problem_.b_major, 2)) {
    if (problem_.has_block_scales) {
      add_block_scales(problem_.m, a_scales_, 101);
      add_block_scales(ceil_div(problem_.n, scale_block), b_scales_, 102);
    }
    std::int64_t columns = problem_.n;
    for (const kernels::EpilogueStep& step : test.epilogue) {
      columns = step.is_gate ? columns_ : columns;
      for (const kernels::EpilogueInput& input : step.inputs) {
        add_input(input, columns);
      }
    }
  }

  kernels::GemmProblem posed() const {
    kernels::GemmProblem problem =
        kernels::gemm_problem(a_.tensor(), b_.tensor(), new_output().tensor());
    problem.fast_accumulation = problem_.fast_accumulation;
    problem.has_block_scales = problem_.has_block_scales;
    return problem;
  }

  void check(const Plan& plan) {
    INFO(plan.variant << " at " << problem_.m << "x" << problem_.n << "x" << problem_.k);
    const Strided c = new_output();
    std::vector tensors = {a_.tensor(), b_.tensor(), c.tensor()};
    tensors.insert(tensors.end(), tensors_.begin(), tensors_.end());
    device_.load(plan).launch(device_.create_stream(), tensors, scalars_);
    std::size_t next = 0;
    c.check([&](std::int64_t batch, std::int64_t row, std::int64_t column) {
      if (next == wanted_.size()) {
        wanted_.push_back(reference(batch, row, column));
      }
      return wanted_[next++];
    });
  }

 private:
  Extents with_batches(Extents inner) const {
    if (!problem_.batches) {
      return inner;
    }
    return inner.size() == 1 ? Extents{*problem_.batches, inner[0]}
                             : Extents{*problem_.batches, inner[0], inner[1]};
  }

  Strided matrix(Type dtype, std::int64_t rows, std::int64_t columns, Major major,
                 std::optional<unsigned> seed) const {
    const Extents shape = with_batches({rows, columns});
    return {device_, dtype,       shape, padded_strides(shape, major, test_.multiple),
            seed,    test_.offset};
  }

  Strided new_output() const {
    return matrix(problem_.out_dtype.value_or(problem_.dtype), problem_.m, columns_, test_.c_major,
                  std::nullopt);
  }

  void add_block_scales(std::int64_t rows, std::optional<Strided>& scales, unsigned seed) {
    const Extents shape = with_batches({rows, ceil_div(problem_.k, scale_block)});
    scales.emplace(device_, f32, shape, padded_strides(shape, test_.scales_major, 3), seed, 1);
    tensors_.push_back(scales->tensor());
  }

  void add_input(const kernels::EpilogueInput& input, std::int64_t columns) {
    const auto seed = static_cast<unsigned>(3 + inputs_.size());
    if (input.kind == Kind::scalar) {
      scalars_.emplace_back(0.25 * seed);
      inputs_.emplace_back(
          [seed](std::int64_t, std::int64_t, std::int64_t) { return 0.25 * seed; });
      return;
    }
    const std::int64_t length = input.kind == Kind::per_row ? problem_.m : columns;
    const bool is_matrix = input.kind == Kind::matrix;
    const Extents inner = is_matrix ? Extents{problem_.m, columns} : Extents{length};
    const Extents shape = input.kind == Kind::per_tensor ? Extents{1} : with_batches(inner);
    const Strided values(device_, input.dtype, shape,
                         padded_strides(shape, Major::k, is_matrix ? test_.multiple : 1), seed,
                         test_.input_offset);
    tensors_.push_back(values.tensor());
    inputs_.emplace_back([values, kind = input.kind](std::int64_t batch, std::int64_t row,
                                                     std::int64_t column) {
      if (kind == Kind::matrix) {
        return values.at(batch, row, column);
      }
      return kind == Kind::per_tensor ? values.at(0, 0, 0)
                                      : values.at(0, batch, kind == Kind::per_row ? row : column);
    });
  }

  double reference(std::int64_t batch, std::int64_t row, std::int64_t column) {
    const auto sum = [&](std::int64_t line) {
      const double* left = line_of(a_, a_lines_, batch, row);
      const double* right = line_of(b_, b_lines_, batch, line);
      double total = 0;
      for (std::int64_t depth = 0; depth < problem_.k; ++depth) {
        total += left[depth] * right[depth];
      }
      return total;
    };
    const auto input = [&](std::size_t i, std::int64_t at) {
      return inputs_.at(i)(batch, row, at);
    };
    return test_.reference ? test_.reference(sum, input, column) : sum(column);
  }

  static double scale_at(const std::optional<Strided>& scales, std::int64_t batch, std::int64_t row,
                         std::int64_t depth) {
    return scales ? scales->at(batch, row, depth / scale_block) : 1;
  }

  using Lines = std::map<std::pair<std::int64_t, std::int64_t>, std::vector<double>>;

  const double* line_of(const Strided& operand, Lines& known, std::int64_t batch,
                        std::int64_t line) const {
    std::vector<double>& values = known[{batch, line}];
    for (auto depth = static_cast<std::int64_t>(values.size()); depth < problem_.k; ++depth) {
      const double scale = &operand == &a_ ? scale_at(a_scales_, batch, line, depth)
                                           : scale_at(b_scales_, batch, line / scale_block, depth);
      values.push_back(operand.at(batch, line, depth) * scale);
    }
    return values.data();
  }

  const Device& device_;
  const GemmCase& test_;
  const kernels::GemmProblem& problem_;
  std::int64_t columns_;
  Strided a_;
  Strided b_;
  std::optional<Strided> a_scales_;
  std::optional<Strided> b_scales_;
  Lines a_lines_;
  Lines b_lines_;
  std::vector<Tensor> tensors_;
  std::vector<Number> scalars_;
  std::vector<std::function<double(std::int64_t, std::int64_t, std::int64_t)>> inputs_;
  std::vector<double> wanted_;
};

}  // namespace

Strided::Strided(const Device& device, Type dtype, const Extents& shape, const Extents& strides,
                 std::optional<unsigned> seed, int offset)
    : tensor_{nullptr, device.info().id, dtype, shape, strides},
      offset_(guard + offset),
      host_(all_nan(dtype, offset_ + span_of(shape, strides) + guard)),
      buffer_(device.allocate(host_.bytes().size())) {
  if (seed) {
    std::minstd_rand engine(*seed * 7919);
    for_each_element([&](std::int64_t batch, std::int64_t row, std::int64_t column) {
      const double magnitude = static_cast<double>(1 + engine() % 4) / 4;
      host_.set(index_of(batch, row, column), engine() % 2 == 0 ? magnitude : -magnitude);
    });
  }
  buffer_.write(host_.bytes());
  tensor_.data = static_cast<std::byte*>(buffer_.data()) + offset_ * size_of(dtype);
}

std::int64_t Strided::index_of(std::int64_t batch, std::int64_t row, std::int64_t column) const {
  const Extents& strides = tensor_.strides;
  const std::size_t rank = strides.size();
  return offset_ + column * strides[rank - 1] + (rank > 1 ? row * strides[rank - 2] : 0) +
         (rank > 2 ? batch * strides[0] : 0);
}

void Strided::for_each_element(
    const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& act) const {
  const Extents& shape = tensor_.shape;
  const std::size_t rank = shape.size();
  const std::int64_t rows = rank > 1 ? shape[rank - 2] : 1;
  const std::int64_t columns = shape[rank - 1];
  for (std::int64_t i = 0; i < (rank > 2 ? shape[0] : 1) * rows * columns; ++i) {
    act(i / columns / rows, i / columns % rows, i % columns);
  }
}

double Strided::at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
  return host_[index_of(batch, row, column)];
}

void Strided::check(
    const std::function<double(std::int64_t, std::int64_t, std::int64_t)>& want) const {
  bench::HostArray got = host_;
  buffer_.read(got.bytes());
  const bench::Tolerance tolerance = {bench::rounding_error(tensor_.dtype) + 4e-6, 1e-5};
  const std::size_t size = size_of(tensor_.dtype);
  std::string first_fault;
  for_each_element([&](std::int64_t batch, std::int64_t row, std::int64_t column) {
    const std::int64_t index = index_of(batch, row, column);
    const double wanted = want(batch, row, column);
    if (first_fault.empty() &&
        !(std::isnan(wanted) ? std::isnan(got[index]) : tolerance.admits(got[index], wanted))) {
      first_fault =
          fmt::format("[{}, {}, {}] is {}, not {}", batch, row, column, got[index], wanted);
    }
    std::memset(&got.bytes()[index * size], 0xFF, size);
  });
  INFO(first_fault);
  CHECK(first_fault.empty());
  CHECK(std::ranges::count(got.bytes(), std::byte{0xFF}) == std::ssize(got.bytes()));
}

Extents padded_strides(const Extents& shape, Major major, std::int64_t multiple) {
  const std::size_t rank = shape.size();
  if (rank == 1) {
    return {1};
  }
  const bool is_by_rows = major == Major::k;
  const auto pitch = static_cast<std::int64_t>(
      align_up(std::max<std::int64_t>(shape[rank - (is_by_rows ? 1 : 2)], 1), multiple));
  const Extents matrix = {is_by_rows ? pitch : 1, is_by_rows ? 1 : pitch};
  return rank == 2 ? matrix
                   : Extents{pitch * shape[is_by_rows ? 1 : 2] + multiple, matrix[0], matrix[1]};
}

Plan GemmCase::check(const Device& device) const {
  Run run(device, *this);
  DeviceInfo info = device.info();
  info.target = info.id.kind == DeviceKind::cpu && !target.empty() ? target : info.target;
  const Plan plan = kernels::plan_gemm(info, run.posed(), epilogue);
  run.check(plan);
  return plan;
}

void GemmCase::check_candidates(const Device& device, std::size_t step) const {
  if (device.info().target != "sm_90a" && !ptx::has_tcgen05(Target(device.info().target))) {
    check(device);  // Another GPU has one kernel.
    return;
  }
  Run run(device, *this);
  const std::vector<kernels::GemmConfig> configs =
      kernels::gemm_candidates(device.info(), run.posed(), epilogue);
  REQUIRE(!configs.empty());
  for (std::size_t i = 0; i < configs.size(); i += is_full_run() ? 1 : step) {
    run.check(kernels::plan_gemm(device.info(), run.posed(), epilogue, configs[i]));
  }
}

void GemmCase::check_configs(const Device& device, const std::vector<std::string>& names) const {
  Run run(device, *this);
  for (const std::string& name : names) {
    run.check(plan_named(name, device.info(), run.posed(), epilogue));
  }
}

Plan plan_named(const std::string& name, const DeviceInfo& device,
                const kernels::GemmProblem& problem, const kernels::Epilogue& epilogue) {
  const std::vector<kernels::Choice> list = kernels::gemm_choices(device, problem, epilogue).list;
  const auto choice = std::ranges::find(list, name, &kernels::Choice::config);
  INFO(name);
  REQUIRE((choice != list.end()));
  return choice->plan;
}

}  // namespace warpsmith::test
