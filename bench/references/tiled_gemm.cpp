#include "bench/references/references.hpp"
#include "bench/workloads/gemm_workload.hpp"

namespace warpsmith::bench {

Reference reference_for_tiled_gemm() {
  return {.new_workload = gemm_workload(GemmKind::tiled),
          .small = {bf16, {70, 130, 72}},
          .baseline = "cuBLAS"};
}

}  // namespace warpsmith::bench
