#include "kernels/row_call.hpp"

#include "kernels/strided_array.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

const kernels::RowVector& vector_at(const kernels::RowProblem& problem, int index) {
  return index == 0 ? problem.weight : problem.bias;
}

}  // namespace

bench::RowOperands<HostArray> operands_for(const bench::RowOperation& operation,
                                           const kernels::RowProblem& problem) {
  bench::RowOperands<HostArray> host = bench::random_operands(operation, problem);
  for (int i = 0; i < operation.vectors; ++i) {
    const kernels::RowVector& vector = vector_at(problem, i);
    const double neutral = i == 0 ? 1 : 0;
    host.vectors[i] =
        vector.is_present
            ? HostArray::random(vector.dtype.value_or(problem.dtype), problem.width, 9 + i)
            : HostArray::uniform(f32, problem.width, 0, neutral, neutral);
  }
  return host;
}

void call_row_kernel(const Stream& stream, const bench::RowOperation& operation,
                     const kernels::RowProblem& problem, bench::RowOperands<Tensor> matrices,
                     bench::RowOperands<HostArray>& host) {
  const Device& device = stream.device();
  std::vector<std::string> options;
  std::vector<StridedArray> sums;
  for (int i = 0; i < operation.vectors; ++i) {
    const StridedArray vector(device, host.vectors[i], {problem.width});
    const bool is_present = vector_at(problem, i).is_present;
    matrices.vectors.push_back(is_present ? vector.tensor() : Tensor());
    if (!is_present) {
      options.emplace_back(i == 0 ? "no_weight" : "no_bias");
    }
    if (i < operation.sums) {
      sums.emplace_back(device, host.vectors[i], Extents{problem.width});
      matrices.sums.push_back(is_present ? sums.back().tensor() : Tensor());
    }
  }
  std::vector<Tensor> all = operation.in_order(matrices);
  std::erase_if(all, [](const Tensor& tensor) { return tensor.shape.size() == 0; });
  const std::string words = join(options, "+");
  const KernelDescription& kernel = *operation.kernel->description;
  if (kernel.takes_workspace) {
    const std::size_t bytes = kernel.workspace_bytes(device.info(), {all, {}, words});
    all.push_back(device.allocate(bytes).tensor(u8, {static_cast<std::int64_t>(bytes)}));
  }
  kernel.launch(stream, {all, operation.formula.scalars, words});
  stream.synchronize();
  for (const StridedArray& sum : sums) {
    host.sums.push_back(sum.download());
  }
}

}  // namespace warpsmith::test
