#include "bench/references/references.hpp"
#include "bench/workloads/gemm_workload.hpp"

namespace warpsmith::bench {
namespace {

Reference fp8_reference(GemmKind kind) {
  return {.new_workload = gemm_workload(kind),
          .small = {e4m3, {150, 272, 304}},
          .suite = {{e4m3, {4096, 4096, 4096}}, {e4m3, {8192, 8192, 8192}}},
          .baseline = "cuBLASLt"};
}

// Token counts that are no power of two, so that no one tile fills the card in whole waves.
ProblemSet prefill_shapes() {
  return {"prefill",
          {{bf16, {1280, 4096, 4096}},
           {bf16, {2560, 2560, 2560}},
           {bf16, {3328, 4096, 14336}},
           {bf16, {1536, 6144, 4096}},
           {bf16, {1792, 11008, 4096}},
           {bf16, {2304, 5120, 5120}}}};
}

ProblemSet decode_shapes() {
  ProblemSet set = {"decode", {}};
  for (const std::int64_t n : {4096, 11008}) {
    for (const std::int64_t m : {1, 16, 32, 64}) {
      set.problems.push_back({bf16, {m, n, 4096}});
    }
  }
  return set;
}

}  // namespace

Reference reference_for_gemm() {
  return {.new_workload = gemm_workload(GemmKind::plain),
          .small = {bf16, {300, 520, 200}},
          .suite = {{bf16, {1024, 1024, 1024}},
                    {bf16, {2048, 2048, 2048}},
                    {bf16, {4096, 4096, 4096}},
                    {bf16, {8192, 8192, 8192}},
                    {bf16, {4096, 14336, 4096}},
                    {bf16, {4096, 4096, 14336}},
                    {bf16, {8192, 8192, 1024}},
                    {bf16, {3000, 5000, 2000}},
                    {bf16, {512, 4096, 4096}},
                    {bf16, {128, 8192, 8192}},
                    {bf16, {16, 8192, 8192}}},
          .beside_suite = {prefill_shapes(), decode_shapes()},
          .baseline = "cuBLAS",
          .leads = true};
}

Reference reference_for_gemm_swiglu() {
  return {.new_workload = gemm_workload(GemmKind::swiglu),
          .small = {bf16, {150, 400, 200}},
          .baseline = "cuBLAS, then swiglu"};
}

Reference reference_for_gemm_fp8() {
  return fp8_reference(GemmKind::fp8_fast);
}

Reference reference_for_gemm_fp8_promoted() {
  return fp8_reference(GemmKind::fp8_promoted);
}

}  // namespace warpsmith::bench
