// The resources, the occupancy and the loops that `inspect` reports.
#include "warpsmith/runtime/inspect.hpp"

#include <algorithm>
#include <regex>

#ifdef WARPSMITH_HAS_CUDA_HEADERS
#include <cuda_occupancy.h>
#endif

#include "harness/harness.hpp"
#include "inspect/loops.hpp"
#include "inspect/occupancy.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using Resources = std::vector<std::string>;

constexpr const char* nested_loops = R"(.version 8.0
.target sm_80
.address_size 64
.file 1 "sums.cpp"
.extern .shared .b8 staging[];
.visible .entry sums(.param .u64 data, .param .u32 n) .reqntid 32, 4
{
  .shared .f32 totals[100];
  .reg .b64 %data;
  .reg .b32 %n, %i, %j;
  .reg .f32 %sum, %x;
  .reg .pred %p;
  ld.param.u64 %data, [data];
  ld.param.u32 %n, [n];
  ld.shared.f32 %sum, [staging];
  mov.u32 %i, %n;
outer:
  .pragma "nounroll";
  mov.u32 %j, %i;
inner:
  .pragma "nounroll";
  ld.volatile.global.f32 %x, [%data];
  fma.rn.f32 %sum, %sum, %x, %x;
  fma.rn.f32 %sum, %sum, %sum, %x;
  .loc 1 12 0
  sub.u32 %j, %j, 1;
  setp.ne.u32 %p, %j, 0;
  @%p bra inner;
  .loc 1 10 0
  st.volatile.shared.f32 [totals], %sum;
  sub.u32 %i, %i, 1;
  setp.ne.u32 %p, %i, 0;
  @%p bra outer;
  ret;
}
)";

std::size_t count_in(const MachineLoop& loop, const std::string& opcode) {
  const auto entry = std::ranges::find(loop.mix, opcode, &OpcodeCount::opcode);
  return entry == loop.mix.end() ? 0 : entry->count;
}

std::vector<MachineLoop> loops_of(const inspection::Successors& successors) {
  return inspection::find_loops(std::vector<MachineInstruction>(successors.size()), successors);
}

TEST_CASE("inspect reports nested loops with their mix and their lines") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const std::string as_saved_on_windows =
      "\xEF\xBB\xBF" + std::regex_replace(nested_loops, std::regex("\n"), "\r\n");
  for (const std::string& text : {std::string(nested_loops), as_saved_on_windows}) {
    const KernelReport kernel = inspect(text, {}, "sums.ptx").kernels.at(0);
    REQUIRE(kernel.loops.size() == 2);
    const MachineLoop& outer = kernel.loops[0];
    const MachineLoop& inner = kernel.loops[1];
    CHECK(outer.depth == 1);
    CHECK(outer.source.origin == "sums.cpp:10");
    CHECK(count_in(outer, "STS") == 1);
    CHECK(inner.depth == 2);
    CHECK(inner.source.file == "sums.ptx");
    CHECK(trim(split(text, '\n').at(inner.source.line - 1)) == "@%p bra inner;");
    CHECK(inner.source.origin == "sums.cpp:12");
    CHECK(count_in(inner, "FFMA") == 2);
    CHECK(count_in(inner, "LDG") == 1);
    CHECK(count_in(inner, "STS") == 0);
    CHECK(inner.instructions == inner.last - inner.first + 1);
    CHECK(kernel.code.back().opcode == "EXIT");
  }
}

TEST_CASE("a branch back from a retry at the end of the kernel is not a loop") {
  // 1 to 5 are a loop, in which 3 can be skipped. 7 retries the wait of 1, and 8 goes back.
  const std::vector<MachineLoop> loops =
      loops_of({{1}, {2, 7}, {3, 4}, {4}, {5}, {6, 1}, {}, {8, 7}, {2}});
  REQUIRE(loops.size() == 2);
  CHECK(loops[0].instructions == 5);
  CHECK(loops[0].out_of_line == 2);
  CHECK(loops[0].shortest_iteration == 4);
  CHECK(loops[1].depth == 2);
  CHECK(loops[1].first == 7);
  CHECK(loops[1].instructions == 1);
}

TEST_CASE("loops are found whatever their layout") {
  const std::vector<MachineLoop> sharing_a_start = loops_of({{1}, {2, 0}, {3, 0}, {}});
  REQUIRE(sharing_a_start.size() == 2);
  CHECK(sharing_a_start[0].shortest_iteration == 3);
  CHECK(sharing_a_start[1].instructions == 2);

  const std::vector<MachineLoop> entered_in_the_middle = loops_of({{2}, {2}, {3}, {4, 1}, {}});
  REQUIRE(entered_in_the_middle.size() == 1);
  CHECK(entered_in_the_middle[0].instructions == 3);
  CHECK(entered_in_the_middle[0].out_of_line == 0);

  CHECK(loops_of({{1, 2}, {2}, {3, 1}, {}}).size() == 1);  // It has two entries.
  CHECK(loops_of({{2}, {3}, {1}, {}}).empty());
}

TEST_CASE("inspect takes a block from the kernel, its signature or the options") {
  NEEDS_TOOL("ptxas");
  const Inspection bare = inspect(nested_loops, {.disassemble = false});
  CHECK(bare.kernels[0].target == "sm_80");
  CHECK(bare.kernels[0].static_shared_bytes == 400);
  CHECK(!bare.kernels[0].dynamic_shared_bytes);
  CHECK(bare.kernels[0].occupancy.threads == 128);
  CHECK(!bare.kernels[0].occupancy.is_assumed);
  CHECK(has(bare.notes.at(0), "leaves out its dynamic shared memory"));

  const auto occupancy_with = [](std::uint32_t bytes) {
    return inspect(nested_loops, {.target = "sm_86", .disassemble = false, .shared_bytes = bytes})
        .kernels[0]
        .occupancy;
  };
  CHECK(occupancy_with(40000).blocks == 2);
  CHECK(occupancy_with(40000).limited_by == Resources{"shared memory"});
  CHECK(occupancy_with(0).limited_by == Resources{"threads"});
  CHECK(occupancy_with(99 * 1024).blocks == 0);
  CHECK(error_of([] { inspect(nested_loops, {.disassemble = false, .threads = 0}); }).kind ==
        "launch");

  const Program gemm = kernels::plan_gemm({}, {4096, 4096, 4096}).build();
  const KernelReport signed_kernel = inspect(gemm, {.disassemble = false}).kernels.at(0);
  CHECK(signed_kernel.dynamic_shared_bytes == gemm.signature.shared_bytes);
  CHECK(signed_kernel.occupancy.threads == gemm.signature.block.volume());
  CHECK(signed_kernel.occupancy.blocks == 1);
}

TEST_CASE("inspect reports each launch of a program") {
  NEEDS_TOOL("ptxas");
  const auto backward =
      std::ranges::find(kernels::library_presets(), "rms_norm_backward", &PresetKernel::name);
  const Program program = backward->plan({}, backward->large).build();
  const Inspection inspection = inspect(program, {.disassemble = false});
  REQUIRE(inspection.kernels.size() == 2);
  for (std::size_t i = 0; i < 2; ++i) {
    CHECK(inspection.kernels[i].launch == i + 1);
    CHECK(inspection.kernels[i].name == program.launches[i].program.entry);
  }
}

#ifdef WARPSMITH_HAS_CUDA_HEADERS
int blocks_by_nvidia(const KernelReport& kernel, int threads) {
  const Target target(kernel.target);
  const TargetLimits& limits = target.limits();
  cudaOccDeviceProp device;
  device.computeMajor = target.sm() / 10;
  device.computeMinor = target.sm() % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = limits.resident_threads;
  device.regsPerBlock = limits.registers;
  device.regsPerMultiprocessor = limits.registers;
  device.warpSize = target.lanes();
  device.sharedMemPerBlock = 48 * 1024;
  device.sharedMemPerMultiprocessor = limits.shared_bytes;
  device.numSms = limits.multiprocessors;
  device.sharedMemPerBlockOptin = limits.block_shared_bytes;
  device.reservedSharedMemPerBlock = limits.reserved_shared_bytes;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = 1024;
  function.numRegs = kernel.registers;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = limits.block_shared_bytes;
  function.numBlockBarriers = *kernel.barriers;
  const cudaOccDeviceState state;
  cudaOccResult result = {};
  REQUIRE(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, threads,
                                                  *kernel.dynamic_shared_bytes) ==
          CUDA_OCC_SUCCESS);
  return result.activeBlocksPerMultiprocessor;
}

TEST_CASE("occupancy agrees with NVIDIA's calculator") {
  for (const char* target : {"sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90a"}) {
    for (const std::uint32_t registers : {16, 33, 40, 72, 129, 168, 255}) {
      for (const std::uint32_t shared : {0, 6300, 19900, 32600, 49152, 101376, 232448}) {
        for (const int threads : {32, 33, 96, 160, 256, 384, 1024}) {
          const KernelReport kernel = {.name = "k",
                                       .target = target,
                                       .registers = registers,
                                       .dynamic_shared_bytes = shared,
                                       .barriers = registers % 17};
          INFO(target << ": " << registers << " registers, " << shared << " bytes, " << threads);
          CHECK(static_cast<int>(inspection::occupancy_of(kernel, threads).blocks) ==
                blocks_by_nvidia(kernel, threads));
        }
      }
    }
  }
}
#endif

std::vector<std::uint32_t> numbers_after(const std::string& text, const std::string& name) {
  const std::regex comment("; Kernel info:(?:\n;.*)*?\n; " + name + ": (\\d+)");
  std::vector<std::uint32_t> numbers;
  for (std::sregex_iterator at(text.begin(), text.end(), comment), end; at != end; ++at) {
    numbers.push_back(std::stoul(at->str(1)));
  }
  return numbers;
}

TEST_CASE("inspect agrees with what clang says of its AMDGCN") {
  int compared = 0;
  for (const std::filesystem::path& file : files_under(source_path("corpus/amdgcn_clang"), ".s")) {
    const std::string text = read_file(file);
    const std::string target = file.stem().stem().extension().string();
    if (target.empty() || !Target::find(target.substr(1))) {
      continue;
    }
    INFO(file);
    const std::vector<KernelReport> kernels = inspect(text).kernels;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      CHECK(kernels[i].registers >= numbers_after(text, "TotalNumVgprs").at(i));
      CHECK(kernels[i].amd->agprs == numbers_after(text, "NumAgprs").at(i));
      CHECK(kernels[i].amd->sgprs == numbers_after(text, "TotalNumSgprs").at(i));
      CHECK(kernels[i].stack_bytes == numbers_after(text, "ScratchSize").at(i));
      CHECK(kernels[i].static_shared_bytes == numbers_after(text, "LDSByteSize").at(i));
      // clang gives the waves on one SIMD for the workgroup size that has the most.
      const Occupancy best = inspection::occupancy_of(kernels[i], 256);
      CHECK(best.warps / 4 == numbers_after(text, "Occupancy").at(i));
      ++compared;
    }
  }
  CHECK(compared > 25);
}

TEST_CASE("inspect reports the registers, LDS and loops of AMDGCN") {
  const Program gemm = kernels::plan_gemm({.target = "gfx942"}, {4096, 4096, 4096}).build();
  const KernelReport kernel = inspect(gemm, {.ptxas = "not needed"}).kernels.at(0);
  CHECK(kernel.amd->agprs > 0);
  CHECK(kernel.amd->vgprs + kernel.amd->agprs == kernel.registers);
  CHECK(kernel.occupancy.blocks == 64 * 1024 / kernel.static_shared_bytes);
  const MachineLoop& loop = kernel.loops.at(0);
  CHECK(has(loop.mix.at(0).opcode, "v_mfma"));
  CHECK(has(std::string(split(gemm.text, '\n').at(loop.source.line - 1)), "branch"));
  CHECK(has(loop.source.origin, ".cpp:"));
  CHECK(error_of([&] { inspect(gemm, {.target = "gfx90a"}); }).kind == "target");

  const KernelReport unoptimized =
      inspect(read_file(source_path("corpus/amdgcn_clang/vector_add.gfx942.O0.s"))).kernels.at(0);
  CHECK(unoptimized.amd->spilled_vgprs > 0);
  CHECK(unoptimized.warnings.at(0).code == "spill");
}

}  // namespace
}  // namespace warpsmith::test
