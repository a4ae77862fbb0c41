#include "bench/workloads/gemm_inputs.hpp"

namespace warpsmith::bench {
namespace {

kernels::GemmProblem gemm_problem_of(GemmKind kind, const Problem& problem) {
  const Shape& shape = problem.shape;
  if (kind == GemmKind::grouped) {
    return {.m = shape.at(0) * shape.at(1),
            .n = shape.at(2),
            .k = shape.at(3),
            .dtype = problem.dtype,
            .batches = shape[0]};
  }
  return {.m = shape.at(0),
          .n = shape.at(1),
          .k = shape.at(2),
          .dtype = problem.dtype,
          .fast_accumulation = kind == GemmKind::fp8_fast};
}

HostArray random_scales(std::int64_t count, unsigned seed) {
  return HostArray::uniform(f32, count, seed, fp8_scale / 8, fp8_scale);
}

}  // namespace

GemmInputs::GemmInputs(GemmKind kind, const Problem& posed)
    : kind(kind),
      problem(gemm_problem_of(kind, posed)),
      groups(problem.batches.value_or(1)),
      columns(kind == GemmKind::swiglu ? problem.n / 2 : problem.n),
      out_dtype(is_fp8(kind) ? bf16 : problem.dtype),
      a(HostArray::random(problem.dtype, problem.m * problem.k, 1)),
      b(HostArray::random(problem.dtype, groups * problem.n * problem.k, 2)),
      blocks_in_row(kind == GemmKind::fp8_blockwise ? ceil_div(problem.k, block_size) : 0),
      a_scales(random_scales(problem.m * blocks_in_row, 3)),
      b_scales(random_scales(ceil_div(problem.n, block_size) * blocks_in_row, 4)) {}

}  // namespace warpsmith::bench
