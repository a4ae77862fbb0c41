#include "bench/references/references.hpp"
#include "bench/workloads/described_workload.hpp"
#include "bench/workloads/quantized_rows.hpp"

namespace warpsmith::bench {

Reference reference_for_rms_norm_quant() {
  const auto check = [](const Problem&, const HostArrays& read, const HostArrays& written) {
    check_quantized_rows(read[0], read[1], written[0], written[1]);
  };
  return {.new_workload = checked_by(check, copy_baseline),
          .small = {bf16, {37, 576}},
          .suite = {{bf16, {32, 4096}}, {bf16, {4096, 4096}}, {bf16, {4096, 7168}}},
          .baseline = copy_baseline};
}

}  // namespace warpsmith::bench
