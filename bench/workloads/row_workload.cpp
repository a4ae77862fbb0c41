#include "bench/workloads/row_workload.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace warpsmith::bench {

RowWorkload::RowWorkload(Stream stream, const RowOperation& operation,
                         const kernels::RowProblem& problem)
    : stream_(std::move(stream)),
      operation_(operation),
      problem_(problem),
      host_(random_operands(operation, problem)) {
  use({stream_.device(), operation.plan(stream_.device().info(), problem)});
}

RowOperands<HostArray>& RowWorkload::operands() {
  reference_.reset();
  return host_;
}

void RowWorkload::verify() {
  const Device& device = stream_.device();
  DeviceInputs on_device = upload();
  std::vector<GuardedOutput> outputs;
  for (int i = 0; i < operation_.outputs; ++i) {
    outputs.emplace_back(device, problem_.dtype, problem_.rows, problem_.width);
    on_device.tensors.outputs.push_back(outputs.back().tensor());
  }
  std::vector<GuardedOutput> sums;
  for (int i = 0; i < operation_.sums; ++i) {
    sums.emplace_back(device, problem_.dtype, 1, problem_.width);
    on_device.tensors.sums.push_back(sums.back().tensor());
    on_device.tensors.sums.back().shape = {problem_.width};
  }
  launch(on_device);
  stream_.synchronize();

  host_.outputs.clear();
  host_.sums.clear();
  std::ranges::transform(outputs, std::back_inserter(host_.outputs), &GuardedOutput::download);
  std::ranges::transform(sums, std::back_inserter(host_.sums), &GuardedOutput::download);
  if (!reference_) {
    reference_.emplace(operation_, problem_, host_);
  }
  reference_->compare(host_);
}

Contenders RowWorkload::new_buffer_set() {
  DeviceInputs on_device = upload();
  // The baseline copies half of the bytes that the kernel moves, and they must fit in both buffers.
  const Buffer outputs =
      stream_.device().allocate(most_matrices() * matrix_bytes() + operation_.sums * row_bytes());
  std::size_t offset = 0;
  for (int i = 0; i < operation_.outputs; ++i, offset += matrix_bytes()) {
    on_device.tensors.outputs.push_back(
        outputs.tensor(problem_.dtype, {problem_.rows, problem_.width}, offset));
  }
  for (int i = 0; i < operation_.sums; ++i, offset += row_bytes()) {
    on_device.tensors.sums.push_back(outputs.tensor(problem_.dtype, {problem_.width}, offset));
  }
  return {[this, on_device, outputs] { launch(on_device); },
          [this, inputs = on_device.buffer, outputs] {
            stream_.copy(outputs.data(), inputs.data(), static_cast<std::size_t>(bytes() / 2));
          }};
}

double RowWorkload::bytes() const {
  return static_cast<double>((operation_.inputs + operation_.outputs) * matrix_bytes());
}

RowWorkload::DeviceInputs RowWorkload::upload() {
  const Device& device = stream_.device();
  const Buffer buffer =
      device.allocate(most_matrices() * matrix_bytes() + operation_.vectors * row_bytes());
  std::size_t offset = 0;
  const auto append = [&](HostArray& array, const Extents& shape) {
    buffer.write(array.bytes(), offset);
    return buffer.tensor(problem_.dtype, shape,
                         std::exchange(offset, offset + array.bytes().size()));
  };
  RowOperands<Tensor> tensors;
  for (HostArray& input : host_.inputs) {
    tensors.inputs.push_back(append(input, {problem_.rows, problem_.width}));
  }
  for (HostArray& vector : host_.vectors) {
    tensors.vectors.push_back(append(vector, {problem_.width}));
  }
  return {buffer, tensors};
}

void RowWorkload::launch(const DeviceInputs& on_device) const {
  chosen()->launch(stream_, operation_.in_order(on_device.tensors), operation_.formula.scalars);
}

std::size_t RowWorkload::row_bytes() const {
  return static_cast<std::size_t>(problem_.width) * size_of(problem_.dtype);
}

std::size_t RowWorkload::matrix_bytes() const {
  return static_cast<std::size_t>(problem_.rows) * row_bytes();
}

std::unique_ptr<Workload> NewRowWorkload::operator()(const Stream& stream,
                                                     const PresetKernel& kernel,
                                                     const Problem& problem) const {
  return std::make_unique<RowWorkload>(
      stream, RowOperation(kernel, formula),
      kernels::RowProblem{problem.shape.at(0), problem.shape.at(1), problem.dtype});
}

Reference row_reference(RowFormula formula, const std::vector<Problem>& more_problems) {
  std::vector<Problem> suite = {
      {f32, {2048, 8192}},   {bf16, {32, 4096}},    {bf16, {256, 4096}},
      {bf16, {4096, 4096}},  {bf16, {16384, 8192}}, {bf16, {32768, 1024}},
      {bf16, {262144, 128}}, {f16, {1024, 32768}},  {bf16, {256, 262144}}};
  suite.insert(suite.end(), more_problems.begin(), more_problems.end());
  return {.new_workload = NewRowWorkload{std::move(formula)},
          .small = {bf16, {37, 3000}},
          .suite = std::move(suite),
          .baseline = copy_baseline};
}

}  // namespace warpsmith::bench
