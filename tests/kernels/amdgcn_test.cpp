// The library's kernels for AMD GPUs: they assemble and link, and are right on the CPU device.
#include "amdgcn/checking.hpp"
#include "bench/method/catalog.hpp"
#include "kernels/gemm_case.hpp"
#include "kernels/inspect.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/kernels/softmax.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::test {
namespace {

using kernels::Major;

constexpr std::array targets = {"gfx90a", "gfx942", "gfx950"};

TEST_CASE("each AMDGCN kernel passes check and assembles and links") {
  NEEDS_TOOL("llvm-mc-22");
  NEEDS_TOOL("ld.lld-22");
  for (const std::string target : targets) {
    int count = 0;
    for (const bench::Benchmark& kernel : bench::catalog()) {
      if (!why_not_on({.target = target}, kernel, kernel.large)) {
        ++count;
        INFO(kernel.name << " on " << target);
        Bundle bundle(kernel.plan({.target = target}, kernel.large).build());
        bundle.assemble(target);
        for (const Bundle& module : bundle.modules()) {
          CHECK(findings(module.text(), target).empty());
          CHECK(module.machine_code().substr(1, 3) == "ELF");
        }
        const Stream stream = strict_cpu({.seed = 1, .target = target}).create_stream();
        CHECK_NOTHROW(kernel.workload(stream, kernel.small)->verify());
      }
    }
    CHECK(count >= 7);
  }
}

TEST_CASE("the library's kernels are right on the other AMD GPUs, or say that they do not fit") {
  for (const std::string target : {"gfx908", "gfx940"}) {
    int count = 0;
    for (const bench::Benchmark& kernel : bench::catalog()) {
      if (!why_not_on({.target = target}, kernel, kernel.large)) {
        ++count;
        INFO(kernel.name << " on " << target);
        const Stream stream = strict_cpu({.seed = 1, .target = target}).create_stream();
        CHECK_NOTHROW(kernel.workload(stream, kernel.small)->verify());
      }
    }
    CHECK(count >= 5);
  }
}

TEST_CASE("the MFMA GEMM serves ragged sizes and every layout and type") {
  for (const std::string target : targets) {
    const Device device = strict_cpu({.seed = 5, .target = target});
    for (GemmCase one : std::vector<GemmCase>{
             {{129, 130, 104}},
             {.problem = {130, 257, 8, bf16, bf16, Major::k, Major::k, 2}},
             {{1, 1, 8, f16, f32}},
             {{33, 7, 0}},
             {{70, 69, 33, f16, f16}},
             {{40, 72, 65, bf16, f32, Major::mn, Major::k}},
             {.problem = {40, 35, 32, bf16, bf16, Major::k, Major::mn}, .c_major = Major::mn},
             {.problem = {5, 6, 64, bf16, f16, Major::k, Major::k, 3}},
             {.problem = {20, 24, 96}, .multiple = 1, .offset = 1}}) {
      one.target = target;
      INFO(target << " " << one.problem.m << "x" << one.problem.n << "x" << one.problem.k);
      CHECK(one.check(device).note.empty() ==
            (one.problem.k % 8 == 0 && one.offset == 0 && one.problem.b_major == Major::k));
    }
  }
}

// A CU of gfx90a or gfx942 has 64 KiB of LDS.
TEST_CASE("the MFMA GEMM leaves LDS for a second workgroup, and has no bank conflict along K") {
  for (const std::string target : targets) {
    for (const std::int64_t depth : {64, 33}) {
      const Plan plan = kernels::plan_gemm({.target = target}, {128, 128, depth});
      INFO(plan.variant << " on " << target);
      CHECK(has(plan.build().text, ".amdhsa_group_segment_fixed_size 32768\n"));
      CHECK(bank_conflicts_in([&](const Device& device) {
              const Buffer in = bench::HostArray(bf16, 128 * depth).upload(device);
              const Buffer out = device.allocate(std::size_t{128} * 128 * size_of(bf16));
              const Tensor operand = in.tensor(bf16, {128, depth});
              device.load(plan).launch(device.create_stream(),
                                       {operand, operand, out.tensor(bf16, {128, 128})});
            }) == 0);
    }
  }
}

TEST_CASE("the AMDGCN rms_norm peels rows of odd width") {
  NEEDS_TOOL("llvm-mc-22");
  for (const std::string target : targets) {
    const std::string text = kernels::plan_rms_norm({.target = target}, {8, 50257}).build().text;
    CHECK(has(text, "buffer_load_dwordx4"));
    CHECK(has(text, "buffer_store_dwordx4"));
    CHECK(findings(text, target).empty());
    CHECK_FALSE(object_of(text, target).empty());
  }
}

TEST_CASE("the AMDGCN rms_norm serves any width") {
  for (const std::string target : targets) {
    const Stream stream = strict_cpu({.seed = 2, .target = target}).create_stream();
    for (const Type dtype : {f32, f16, bf16}) {
      for (const std::int64_t width : {1, 6, 129, 132, 1024, 2049, 4104, 20000, 20001}) {
        INFO(target << " " << to_string(dtype) << " " << width);
        CHECK_NOTHROW(
            bench::find_benchmark("rms_norm").workload(stream, {dtype, {3, width}})->verify());
      }
    }
  }
}

TEST_CASE("what has no AMDGCN form says so") {
  const DeviceInfo amd = {.target = "gfx942"};
  CHECK(has(error_of([&] { kernels::plan_softmax(amd, {1, 8}); }).message, "no AMDGCN form"));
  CHECK(has(error_of([&] { kernels::plan_rms_norm_backward(amd, {1, 8}); }).message, "AMDGCN"));
  CHECK(has(error_of([&] { kernels::plan_gemm(amd, {16, 16, 16, e4m3}); }).message, "gfx942"));
  const kernels::Epilogue gelu = {kernels::epilogues::gelu()};
  CHECK(has(error_of([&] { kernels::plan_gemm(amd, {8, 8, 8}, gelu); }).message, "epilogue"));
  CHECK(has(error_of([] { kernels::plan_rms_norm({.target = "gfx1100"}, {1, 8}); }).message,
            "gfx942"));
}

}  // namespace
}  // namespace warpsmith::test
