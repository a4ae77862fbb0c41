#include "bench/references/references.hpp"
#include "bench/workloads/gemm_workload.hpp"

namespace warpsmith::bench {

Reference reference_for_grouped_gemm() {
  return {.new_workload = gemm_workload(GemmKind::grouped),
          .small = {bf16, {3, 70, 136, 72}},
          .suite = {{bf16, {8, 2048, 4096, 4096}}, {bf16, {64, 256, 2048, 2048}}},
          .baseline = "torch._grouped_mm",
          .leads = true};
}

}  // namespace warpsmith::bench
