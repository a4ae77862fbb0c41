// What ptxas makes of the library's kernels.
#include <cstdio>
#include <set>

#include "kernels/inspect.hpp"
#include "support/text.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("every rms_norm variant assembles with no spill") {
  NEEDS_TOOL("ptxas");
  const std::vector<std::string> all_targets = {"sm_80", "sm_90a", "sm_120"};
  for (const std::string& target :
       is_full_run() ? all_targets : std::vector<std::string>{"sm_90a"}) {
    std::set<std::string> seen;
    for (const Type dtype : {f32, f16, bf16}) {
      for (std::int64_t width = 8; width <= 65536; width += is_full_run() ? width / 8 : width) {
        const Plan plan = kernels::plan_rms_norm({.target = target}, {1, width, dtype});
        if (seen.insert(plan.variant).second) {
          INFO(plan.variant << " for " << target);
          check_assembles_cleanly(plan.build().text, target);
        }
      }
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
