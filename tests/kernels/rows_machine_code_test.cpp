// What ptxas and the CPU device's statistics say of the row kernels.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <set>

#include "kernels/inspect.hpp"
#include "kernels/row_kernels.hpp"
#include "warpsmith/kernels/layer_norm.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/runtime/inspect.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using bench::RowOperation;
using kernels::RowProblem;
using Listing = std::vector<std::string>;

// Every variant is that of some power of two, of one element more, or of three quarters of it.
std::vector<RowProblem> problems_of_every_variant() {
  std::vector<RowProblem> problems;
  for (const Type dtype : {f32, f16, bf16}) {
    for (int alignment = size_of(dtype); alignment <= 16; alignment *= 2) {
      for (std::int64_t width = 1; width <= 524288; width *= 2) {
        problems.push_back({1, width, dtype, alignment});
        problems.push_back({1, width - width / 4, dtype, alignment});
        problems.push_back({1, width + 1, dtype, alignment});
      }
    }
  }
  return problems;
}

// The tensors have no memory. Their address only gives them the problem's alignment.
std::vector<kernels::Choice> choices_for(const KernelDescription& kernel, const std::string& target,
                                         const RowProblem& problem) {
  const PresetKernel preset = presets_of(kernel).front();
  std::vector<Tensor> tensors = preset.tensors({problem.dtype, {problem.rows, problem.width}});
  tensors[0].data = std::bit_cast<void*>(static_cast<std::uintptr_t>(problem.alignment));
  for (Tensor& tensor : tensors) {
    if (tensor.shape.size() == 1) {
      tensor.dtype = problem.weight.dtype.value_or(problem.dtype);
    } else if (problem.has_nested_rows) {
      tensor.shape = {1, 1, problem.rows, tensor.shape[1]};
    }
  }
  return kernel.choices({.target = target}, {tensors}).list;
}

// A short run takes the defaults, and a full one all that a tuner may choose.
void check_variants(const std::string& target, const std::vector<RowProblem>& problems) {
  std::set<std::string> seen;
  const auto check = [&](const Plan& plan) {
    if (seen.insert(plan.variant).second) {
      INFO(plan.variant << " for " << target);
      const Bundle bundle(plan.build());
      check_assembles_cleanly(bundle.modules().front().text(), target);
    }
  };
  for (const RowProblem& problem : problems) {
    for (const KernelDescription& kernel : kernels::library()) {
      if (!kernel.takes_nested_rows ||
          (kernel.name == "rms_norm_quant" && Target(target).sm() < 89)) {
        continue;
      }
      std::vector<kernels::Choice> choices = choices_for(kernel, target, problem);
      choices.resize(is_full_run() ? choices.size() : 1);
      std::ranges::for_each(choices, check, &kernels::Choice::plan);
    }
    RowProblem serial = problem;
    serial.dependent_launch = false;
    check(kernels::plan_rms_norm_dweight({.target = target}, problem));
    check(kernels::plan_rms_norm_dweight({.target = target}, serial));
  }
}

Listing instructions_of(const std::string& text) {
  Listing code = disassemble(assemble(text, "sm_90a"));
  std::erase_if(code,
                [](const std::string& line) { return line.starts_with(".L") || line == "NOP;"; });
  return code;
}

// The loads of rows, as against those of vectors, that are issued before any arithmetic on floats.
int loads_before_first_use(const Listing& code) {
  int loads = 0;
  for (const std::string& line : code) {
    const auto is = [&](std::string_view text) {
      return line.find(text) != std::string::npos;
    };
    if (loads > 0 && (is("FFMA") || is("FADD") || is("FMUL") || is("FMNMX"))) {
      break;
    }
    loads += is("LDG.E.EF.128") ? 1 : 0;
  }
  return loads;
}

TEST_CASE("row kernels assemble with no spill") {
  NEEDS_TOOL("ptxas");
  if (is_full_run()) {
    for (const std::string target : {"sm_80", "sm_86", "sm_89", "sm_90a", "sm_100", "sm_120"}) {
      check_variants(target, problems_of_every_variant());
    }
    std::vector<RowProblem> problems = problems_of_every_variant();
    for (RowProblem& problem : problems) {
      problem.weight.dtype = problem.dtype == f32 ? bf16 : f32;
      problem.has_nested_rows = true;
    }
    check_variants("sm_90a", problems);
  }
  // Narrow and usual rows, and those that need the most registers.
  check_variants("sm_90a", {{1, 128, f16}, {1, 4096}, {1, 262144}, {1, 262144, f32}});
  check_variants("sm_90a", {{1, 4097}, {1, 50257}, {1, 262143}, {1, 262143, f32}});
  check_variants("sm_90a",
                 {{.rows = 1, .width = 8192, .weight = {true, f32}, .has_nested_rows = true}});
  for (const std::string target : {"sm_80", "sm_86", "sm_89", "sm_100", "sm_120"}) {
    check_variants(target, {{1, 65536}, {1, 50257}});
  }
}

// One block's loads then overlap with the other's reduction and stores.
TEST_CASE("two of the forward row kernels' largest usual blocks fit on a multiprocessor") {
  NEEDS_TOOL("ptxas");
  for (const std::string_view name : {"rms_norm", "rms_norm_residual", "layer_norm", "softmax"}) {
    for (const Type dtype : {f32, bf16}) {
      const Plan plan = row_operation(name).plan({}, {1, 65536, dtype});
      const Inspection inspection = inspect(plan.build(), {.disassemble = false});
      INFO(plan.variant << ": " << to_string(inspection));
      CHECK(inspection.kernels.at(0).registers <= 64);
      CHECK(inspection.kernels.at(0).occupancy.blocks >= 2);
    }
  }
}

TEST_CASE("row kernels issue all of a row's loads before they use any") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  for (const RowOperation& operation : row_operations()) {
    INFO(operation.name);
    const Bundle bundle(operation.plan({}, {4096, 4096}).build());
    const Listing code = instructions_of(bundle.modules().front().text());
    CHECK(loads_before_first_use(code) == 2 * operation.inputs);
  }
}

// ptxas would leave each plain load of a weight below the store before it, to wait on its own.
TEST_CASE("the norms load their weights before their first store") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  for (const auto plan : {kernels::plan_rms_norm, kernels::plan_layer_norm}) {
    const Listing code = instructions_of(plan({}, {4096, 4096}).build().text);
    const auto is = [](const char* text) {
      return [text](const std::string& line) {
        return line.find(text) != std::string::npos;
      };
    };
    const auto first_store = std::ranges::find_if(code, is("STG"));
    REQUIRE(first_store != code.end());
    CHECK(std::none_of(first_store, code.end(), is("LDG")));
  }
}

TEST_CASE("rms_norm is nearly as tight as the study kernel, whose sizes are constants") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const Listing ours = instructions_of(kernels::plan_rms_norm({}, {4096, 4096}).build().text);
  const Listing study =
      instructions_of(read_file(source_path("tests/data/study/rmsnorm/kernel.ptx")));
  std::printf("SASS instructions: %zu, study %zu\n", ours.size(), study.size());
  CHECK(loads_before_first_use(ours) == loads_before_first_use(study));
  CHECK(ours.size() <= study.size() + study.size() / 10);
}

TEST_CASE("row kernels have no bank conflicts") {
  for (const RowOperation& operation : row_operations()) {
    if (operation.name.starts_with("swiglu")) {
      continue;  // It reduces nothing, so it has no shared memory.
    }
    INFO(operation.name);
    CHECK(bank_conflicts_in([&](const Device& device) {
            for (const std::int64_t width : {1000, 16392}) {
              bench::RowWorkload(device.create_stream(), operation, {1, width}).verify();
            }
          }) == 0);
  }
}

// The warps' requests to global memory, over all launches.
std::uint64_t global_requests(const RowOperation& operation, const RowProblem& problem) {
  std::uint64_t requests = 0;
  const auto add = [&](const LaunchCounts& counts) {
    requests += counts.global_requests;
  };
  const Device device = strict_cpu({.stats = true, .counted = add});
  bench::RowWorkload(device.create_stream(), operation, problem).verify();
  return requests;
}

// With two-byte accesses there would be eight times as many. A shifted weight takes two loads.
TEST_CASE("rows of odd width take under twice the requests of aligned ones") {
  for (const RowOperation& operation : row_operations()) {
    INFO(operation.name);
    CHECK(global_requests(operation, {16, 4095}) < 2 * global_requests(operation, {16, 4096}));
  }
  const RowOperation& softmax = row_operation("softmax");
  CHECK(global_requests(softmax, {2, 50257}) < global_requests(softmax, {2, 50256}) * 102 / 100);
}

TEST_CASE("rows of up to 262,144 elements are read once where there are clusters") {
  for (const std::string_view name : {"rms_norm", "rms_norm_residual", "layer_norm", "softmax"}) {
    for (const Type dtype : {f32, f16, bf16}) {
      CHECK(has(row_operation(name).plan({}, {1, 262144, dtype}).variant, "resident"));
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
