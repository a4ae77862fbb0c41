#include "bench/references/references.hpp"
#include "bench/workloads/gemm_workload.hpp"

namespace warpsmith::bench {

// The baseline has one scale for each tensor, and like this kernel, it accumulates in f32.
Reference reference_for_gemm_fp8_blockwise() {
  return {.new_workload = gemm_workload(GemmKind::fp8_blockwise),
          .small = {e4m3, {150, 272, 304}},
          .suite = {{e4m3, {4096, 4096, 4096}},
                    {e4m3, {8192, 8192, 8192}},
                    {e4m3, {4096, 7168, 16384}}},
          .beside_suite = {{"decode", {{e4m3, {1, 7168, 4096}}, {e4m3, {64, 7168, 4096}}}}},
          .baseline = "cuBLASLt"};
}

}  // namespace warpsmith::bench
