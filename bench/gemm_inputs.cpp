#include "gemm_inputs.hpp"

#include <algorithm>

namespace warpsmith::bench {

GemmTask task_of(GemmKind kind, const Problem& problem) {
  const Shape& shape = problem.shape;
  if (is_fp8(kind) ? problem.dtype != e4m3 : size_of(problem.dtype) == 1) {
    throw Error(FindingKind::argument,
                "gemm_fp8 and gemm_fp8_promoted take e4m3, and the other GEMMs bf16 or f16");
  }
  if (kind == GemmKind::grouped) {
    const std::int64_t rows = std::min(shape.at(0), std::int64_t{1} << 31U) *
                              std::min(shape.at(1), std::int64_t{1} << 31U);
    return {{.m = rows,
             .n = shape.at(2),
             .k = shape.at(3),
             .dtype = problem.dtype,
             .batches = shape[0]},
            {}};
  }
  GemmTask task = {{shape.at(0), shape.at(1), shape.at(2), problem.dtype}, {}};
  task.problem.fast_accumulation = kind == GemmKind::fp8_fast;
  if (kind == GemmKind::swiglu || is_fp8(kind)) {
    task.epilogue = {is_fp8(kind) ? kernels::epilogues::tensor_scales()
                                  : kernels::epilogues::swiglu()};
  }
  return task;
}

GemmInputs::GemmInputs(GemmKind kind, const Problem& posed)
    : kind(kind),
      problem(task_of(kind, posed).problem),
      groups(problem.batches.value_or(1)),
      columns(kind == GemmKind::swiglu ? problem.n / 2 : problem.n),
      out_dtype(is_fp8(kind) ? bf16 : problem.dtype),
      a(HostArray::random(problem.dtype, problem.m * problem.k, 1)),
      b(HostArray::random(problem.dtype, groups * problem.n * problem.k, 2)) {}

}  // namespace warpsmith::bench
