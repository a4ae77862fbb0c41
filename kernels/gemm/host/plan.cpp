// Checks a GEMM problem, and picks the variant that serves it.
#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "common/common.hpp"
#include "gemm/epilogue/step_identity.hpp"
#include "gemm/host/heuristic.hpp"
#include "warpsmith/kernels/gemm_fp8_blockwise.hpp"
#include "warpsmith/kernels/grouped_gemm.hpp"
#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::kernels {
namespace {

using namespace gemms;
using Kind = EpilogueInput::Kind;

bool is_wide_float(Type type) {
  return type == f32 || type == f16 || type == bf16;
}

int packed_alignment(std::int64_t inner, Type dtype) {
  return static_cast<int>(std::gcd(inner * size_of(dtype), std::int64_t{unit_bytes}));
}

std::string kernel_name(Batching batching, bool has_block_scales) {
  if (batching == Batching::groups) {
    return "grouped_gemm";
  }
  return has_block_scales ? "gemm_fp8_blockwise" : "gemm";
}

class Planner {
 public:
  Planner(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
          Batching batching)
      : device_(device),
        problem_(problem),
        epilogue_(epilogue),
        batching_(batching),
        is_gated_(has_gate(epilogue)) {
    check_problem();
    check_epilogue();
  }

  std::vector<GemmConfig> candidates() const {
    return why_not_tma().empty() ? rank_configs(work()) : std::vector<GemmConfig>();
  }

  bool is_candidate(const GemmConfig& config) const {
    return why_not_tma().empty() && serves(config, work());
  }

  Plan plan(const std::optional<GemmConfig>& wanted) const {
    const std::string reason = why_not_tma();
    if (!reason.empty() && (is_fp8() || batching_ == Batching::groups)) {
      const char* operands = problem_.has_block_scales ? "block scales" : "8-bit floats";
      fail(fmt::format("{} have only the {} kernel, and {}", is_fp8() ? operands : "groups",
                       instruction(), reason));
    }
    if (wanted && !is_candidate(*wanted)) {
      fail(fmt::format("the configuration {} does not serve this problem{}{}", to_string(*wanted),
                       reason.empty() ? "" : ": ", reason));
    }
    Variant variant = {problem_.dtype,   out_dtype_of(problem_),
                       problem_.a_major, problem_.b_major,
                       batching_,        false,
                       Load::tma,        Store::elements,
                       {128, 128},       epilogue_};
    if (Target(device_.target, {}).is_amd()) {
      return plan_mfma(variant);
    }
    if (reason.empty()) {
      const Work by_tma = work();
      variant.config = wanted ? *wanted : default_config(by_tma);
      variant.promotes = by_tma.promotes;
      variant.scales = by_tma.scales_for(variant.config);
    } else {
      variant.load = is_in_units() ? Load::units : Load::elements;
    }
    variant.store = store_for(variant);
    variant.config.dependent_launch = variant.config.dependent_launch && problem_.dependent_launch;
    Plan plan = {variant.name(device_.target), {}};
    plan.build = [variant, name = plan.variant, target = device_.target] {
      return build(variant, name, target);
    };
    if (!reason.empty()) {
      plan.note = fmt::format("it uses mma.sync and not {}, because {}", instruction(), reason);
    }
    return plan;
  }

 private:
  [[noreturn]] void fail(const std::string& reason) const {
    refuse(kernel_name(batching_, problem_.has_block_scales), reason);
  }

  Work work() const { return {device_, problem_, epilogue_, batching_}; }
  bool uses_tcgen05() const {
    return ptx::has_tcgen05(Target(device_.target, {})) && !problem_.has_block_scales;
  }
  const char* instruction() const { return uses_tcgen05() ? "tcgen05" : "wgmma"; }
  bool is_fp8() const { return problem_.dtype == e4m3 || problem_.dtype == e5m2; }
  std::int64_t c_columns() const { return is_gated_ ? problem_.n / 2 : problem_.n; }

  void check_alignment(std::optional<int> alignment, Type dtype) const {
    if (alignment &&
        (*alignment < size_of(dtype) || !std::has_single_bit(static_cast<unsigned>(*alignment)))) {
      fail(fmt::format("an alignment must be a power of two and at least {}, but is {}",
                       size_of(dtype), *alignment));
    }
  }

  void check_block_scales() const {
    if (!is_fp8()) {
      fail(fmt::format("the type must be e4m3 or e5m2, but is {}", to_string(problem_.dtype)));
    }
    if (problem_.fast_accumulation) {
      fail("block scales apply to each 128 terms, so there can be no fast accumulation");
    }
    if (batching_ == Batching::groups) {
      fail("it takes no block scales");
    }
  }

  void check_problem() const {
    if (problem_.has_block_scales) {
      check_block_scales();
    }
    if (!is_supported(Target(device_.target, {}))) {
      fail("it needs sm_80 or later, but the target is " + device_.target);
    }
    if (problem_.dtype != bf16 && problem_.dtype != f16 && !is_fp8()) {
      fail(fmt::format("the type must be bf16, f16, e4m3 or e5m2, but is {}",
                       to_string(problem_.dtype)));
    }
    if (!is_wide_float(out_dtype_of(problem_))) {
      fail(fmt::format("the output must be bf16, f16 or f32, but is {}",
                       to_string(out_dtype_of(problem_))));
    }
    require_size("gemm", "M", problem_.m);
    require_size("gemm", "N", problem_.n);
    require_size("gemm", "K", problem_.k);
    require_size("gemm", "the count of batches or groups", problem_.batches.value_or(0));
    check_alignment(problem_.alignment, problem_.dtype);
    check_alignment(problem_.out_alignment, out_dtype_of(problem_));
    if (batching_ == Batching::groups && problem_.a_major == Major::mn) {
      fail("a must be K-major, because a group may start at any row");
    }
  }

  void check_epilogue() const {
    if (epilogue_.empty()) {
      return;  // Every call plans, so avoid the heap allocation of the set below.
    }
    if (std::ranges::count(epilogue_, true, &EpilogueStep::is_gate) > 1) {
      fail("an epilogue has at most one gate");
    }
    if (is_gated_ && problem_.n % 2 != 0) {
      fail(fmt::format("a gate needs an even N, but N is {}", problem_.n));
    }
    std::set<std::string_view> names = {"a", "b", "c", "offsets"};
    if (problem_.has_block_scales) {
      names.insert({"a_scales", "b_scales"});
    }
    for (const EpilogueStep& step : epilogue_) {
      if (step.name.empty() || !step.apply) {
        fail("each step of an epilogue needs a name and a function");
      }
      for (const EpilogueInput& input : step.inputs) {
        if (!names.insert(input.name).second) {
          fail(fmt::format("the name of the epilogue's input '{}' is taken", input.name));
        }
        if (!is_wide_float(input.dtype)) {
          fail(fmt::format("the epilogue's input '{}' must be f32, f16 or bf16", input.name));
        }
        if (!input.factor.empty() &&
            (input.kind != Kind::matrix || input_named(step, input.factor).kind != Kind::scalar)) {
          fail(fmt::format("the epilogue's input '{}' must be a matrix, and its factor a scalar",
                           input.name));
        }
      }
    }
  }

  bool is_in_units() const {
    const int of_a =
        packed_alignment(problem_.a_major == Major::k ? problem_.k : problem_.m, problem_.dtype);
    const int of_b =
        packed_alignment(problem_.b_major == Major::k ? problem_.k : problem_.n, problem_.dtype);
    const bool splits_a_unit = is_gated_ && problem_.b_major == Major::mn &&
                               c_columns() * size_of(problem_.dtype) % unit_bytes != 0;
    return problem_.alignment.value_or(std::min(of_a, of_b)) >= unit_bytes && !splits_a_unit;
  }

  std::string why_not_tma() const {
    if (device_.target != "sm_90a" && !uses_tcgen05()) {
      const std::string reason = "wgmma needs sm_90a, but the target is " + device_.target;
      return problem_.has_block_scales ? reason : reason + ", which has no tcgen05 either";
    }
    if (problem_.k == 0) {
      return "TMA cannot address an empty matrix, and K is 0";
    }
    const bool is_k_major = problem_.a_major == Major::k && problem_.b_major == Major::k;
    if (is_fp8() && !is_k_major && !uses_tcgen05()) {
      return "wgmma takes 8-bit operands only K-major";
    }
    return is_in_units()
               ? ""
               : "TMA needs each row of a and b to be contiguous, and aligned to 16 bytes";
  }

  // TMA clips rows only at 16-byte boundaries, so it would write past the end of an unaligned row.
  Store store_for(const Variant& variant) const {
    const int element = size_of(variant.out_dtype);
    const int of_rows = packed_alignment(c_columns(), variant.out_dtype);
    const int alignment = std::min(problem_.out_alignment.value_or(of_rows), of_rows);
    if (variant.config.is_swapped || alignment < 2 * element) {
      return Store::elements;
    }
    const bool has_parts =
        is_persistent(variant.config) && element == 2 && variant.out_tile_columns() >= part_columns;
    return variant.load == Load::tma && alignment == unit_bytes && has_parts ? Store::tma
                                                                             : Store::pairs;
  }

  Plan plan_mfma(Variant variant) const {
    if (Target(device_.target, {}).name() == "gfx908") {
      fail("it needs the matrix instructions of gfx90a or later, but the target is gfx908");
    }
    if (!epilogue_.empty()) {
      fail("an epilogue is PTX, but the target is " + device_.target);
    }
    const bool has_units = problem_.a_major == Major::k && problem_.b_major == Major::k &&
                           problem_.k % 8 == 0 && is_in_units();
    variant.load = has_units ? Load::units : Load::elements;
    variant.store = store_for(variant);
    Plan plan = {variant.name(device_.target), [variant, target = device_.target] {
                   return build_mfma_program(variant, target);
                 }};
    plan.note = has_units ? ""
                          : "it loads single elements, because the rows of a and b are not whole, "
                            "aligned runs of 16 bytes along K";
    return plan;
  }

  // It takes a copy, because a step that is a mutable lambda changes as it is called.
  static Program build(Variant variant, const std::string& name, const std::string& target) {
    const std::string entry = kernel_name(variant.batching, variant.scales.has_value());
    if (variant.name(target) != name) {
      refuse(entry,
             "a step of the epilogue emits other code than when it was planned; plan again after "
             "a change to anything that it refers to");
    }
    return ptx::build_program(entry, target, [&](ptx::Builder& k) {
      k.signature() = signature_of(variant);
      if (variant.load != Load::tma) {
        build_mma_kernel(k, variant);
      } else if (ptx::has_tcgen05(k.target())) {
        build_tcgen05_kernel(k, variant);
      } else {
        build_wgmma_kernel(k, variant);
      }
    });
  }

  const DeviceInfo& device_;
  const GemmProblem& problem_;
  const Epilogue& epilogue_;
  Batching batching_;
  bool is_gated_;
};

Batching batching_of(const GemmProblem& problem) {
  return problem.batches ? Batching::batches : Batching::none;
}

}  // namespace

bool gemms::is_candidate(const DeviceInfo& device, const GemmProblem& problem,
                         const Epilogue& epilogue, const GemmConfig& config) {
  return Planner(device, problem, epilogue, batching_of(problem)).is_candidate(config);
}

std::vector<GemmConfig> gemm_candidates(const DeviceInfo& device, const GemmProblem& problem,
                                        const Epilogue& epilogue) {
  return Planner(device, problem, epilogue, batching_of(problem)).candidates();
}

Plan plan_gemm(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
               const std::optional<GemmConfig>& config) {
  return Planner(device, problem, epilogue, batching_of(problem)).plan(config);
}

Plan plan_gemm_fp8_blockwise(const DeviceInfo& device, GemmProblem problem,
                             const Epilogue& epilogue, const std::optional<GemmConfig>& config) {
  problem.has_block_scales = true;
  return plan_gemm(device, problem, epilogue, config);
}

Plan plan_grouped_gemm(const DeviceInfo& device, const GemmProblem& problem,
                       const Epilogue& epilogue) {
  if (!problem.batches) {
    refuse("grouped_gemm", "the problem's batches must give the number of groups");
  }
  return Planner(device, problem, epilogue, Batching::groups).plan(std::nullopt);
}

}  // namespace warpsmith::kernels
