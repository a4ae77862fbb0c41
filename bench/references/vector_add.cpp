#include "bench/references/references.hpp"
#include "bench/workloads/described_workload.hpp"

namespace warpsmith::bench {

Reference reference_for_vector_add() {
  return {.new_workload = elementwise([](double x, double y) { return x + y; }),
          .small = {f32, {9001}},
          .leads = true};
}

}  // namespace warpsmith::bench
