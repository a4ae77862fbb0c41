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

}  // namespace

GemmInputs::GemmInputs(GemmKind kind, const Problem& posed)
    : kind(kind),
      problem(gemm_problem_of(kind, posed)),
      groups(problem.batches.value_or(1)),
      columns(kind == GemmKind::swiglu ? problem.n / 2 : problem.n),
      out_dtype(is_fp8(kind) ? bf16 : problem.dtype),
      a(HostArray::random(problem.dtype, problem.m * problem.k, 1)),
      b(HostArray::random(problem.dtype, groups * problem.n * problem.k, 2)) {}

}  // namespace warpsmith::bench
