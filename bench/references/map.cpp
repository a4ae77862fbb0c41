#include <cmath>

#include "bench/references/references.hpp"
#include "bench/workloads/described_workload.hpp"

namespace warpsmith::bench {

Reference reference_for_map() {
  return {.new_workload = elementwise([](double x, double y) { return x / (1 + std::exp(-y)); }),
          .small = {bf16, {9001}}};
}

}  // namespace warpsmith::bench
