// Every planted mistake that changes a result or could hang a GPU must get the right finding.
#include <algorithm>
#include <regex>
#include <set>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "harness/harness.hpp"
#include "interp/mutations.hpp"
#include "warpsmith/kernels/attention.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/runtime/random_arguments.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

struct Verdict {
  std::set<std::string> kinds;
  std::vector<std::vector<std::byte>> outputs;
};

class Subject {
 public:
  Subject(Program program, const std::vector<SymbolValues>& problems, int multiprocessors)
      : program_(std::move(program)), multiprocessors_(multiprocessors) {
    for (const SymbolValues& sizes : problems) {
      arguments_.emplace_back(program_.signature, TimingProblem{sizes});
    }
  }

  const std::string& text() const { return program_.text; }

  // A dependent launch needs one before it.
  Verdict run(const std::string& text, std::uint64_t seed, int launches = 1) {
    Verdict verdict;
    const auto note = [&](const Diagnostic& finding) {
      verdict.kinds.emplace(to_string(finding.kind));
    };
    const Device device = Device::cpu(
        {.multiprocessors = multiprocessors_, .instruction_budget = 5'000'000, .seed = seed},
        {.warn = note});
    const Kernel kernel(device, Program{text, program_.entry, program_.signature});
    const Stream stream = device.create_stream();
    try {
      for (std::size_t i = 0; i < arguments_.size() && verdict.kinds.empty(); ++i) {
        const std::vector<Tensor> tensors = arguments_[i].upload(device);
        for (int launch = 0; launch < launches; ++launch) {
          kernel.launch(stream, tensors, arguments_[i].scalars());
        }
        keep_outputs(tensors, verdict);
      }
    } catch (const KernelFault& fault) {
      std::ranges::for_each(fault.findings(), note);
    }
    return verdict;
  }

 private:
  void keep_outputs(const std::vector<Tensor>& tensors, Verdict& verdict) const {
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      if (program_.signature.tensors[i].direction == Direction::output) {
        const auto* bytes = static_cast<const std::byte*>(tensors[i].data);
        const std::int64_t count = tensors[i].shape[0] * tensors[i].stride(0);
        verdict.outputs.emplace_back(bytes, bytes + count * size_of(tensors[i].dtype));
      }
    }
  }

  Program program_;
  int multiprocessors_;
  std::vector<RandomArguments> arguments_;
};

// The mutants that get no finding, because they leave the kernel right. Each pattern matches the
// mistake and then the change.
constexpr std::array harmless_mutants = {
    // The stmatrix that comes next makes the warp's lanes wait for each other too.
    R"(no barrier: after .*wait_group.read \d;', 'bar.warp.sync)",
    // The stmatrix before has done so, and the fence of the lane that copies covers the whole warp.
    R"(no barrier: after 'fence.proxy.async.*', 'bar.warp.sync)",
    // .minnctapersm settles the same number of registers.
    R"(no launch bound: after '.minnctapersm)",
    // Without a cluster, bar.sync publishes the barriers.
    R"(no fence: .*'fence.mbarrier_init)",
    // Only the wgmma before has touched these accumulators.
    R"(no fence: after 'mad.lo.u32 .*%stage.*'wgmma.fence)",
    // Only the last access of a row can reach past its end.
    R"(no bounds check: .*st.global.cs)",
    // Attention's producer has waited for the tile before, which was released after these reads.
    R"(no mbarrier wait: after '.L_wait_[13]:)",
    // In attention, these belong to the first tile, or to the stage that says that none is left.
    R"(constant parity: after '.L_wait_(8|9|10):)",
    R"(no arrival: .*(%releases_2|%full_5))",
    // The wait for tensor memory before the first is of the whole warp, and a barrier follows the
    // second.
    R"(no barrier: after '(tcgen05.fence::before_thread_sync;|.L_end_if_2:)', 'bar.warp.sync)",
    // Only the last part of a 256-wide tile is followed by the accumulator's release.
    R"(no wait for a load: after .*x8.b32 \{%tile(_3_|_6_)?32,)",
};

bool is_known_to_be_harmless(const Mutant& mutant) {
  const std::string text = fmt::format("{}: {}", mutant.mistake, mutant.change);
  return std::ranges::any_of(harmless_mutants, [&](const char* pattern) {
    return std::regex_search(text, std::regex(pattern));
  });
}

void check_mutants(Subject subject, std::size_t least) {
  const Verdict original = subject.run(subject.text(), 0, 2);
  REQUIRE(original.kinds.empty());
  const std::vector<Mutant> mutants = mutants_of(subject.text());
  REQUIRE(mutants.size() >= least);
  int harmless = 0;
  for (const Mutant& mutant : mutants) {
    const Verdict verdict = subject.run(mutant.text, 0, mutant.mistake.ends_with("launch") ? 2 : 1);
    INFO(fmt::format("{}: {} gets [{}]", mutant.mistake, mutant.change,
                     fmt::join(verdict.kinds, " ")));
    if (!verdict.kinds.empty()) {
      CHECK(std::ranges::any_of(split(mutant.kinds, ' '), [&](std::string_view kind) {
        return verdict.kinds.contains(std::string(kind));
      }));
      continue;
    }
    ++harmless;
    CHECK(is_known_to_be_harmless(mutant));
    CHECK((verdict.outputs == original.outputs));
    CHECK((subject.run(mutant.text, harmless).outputs == original.outputs));
  }
  fmt::print("{} mutants: {} reported, {} harmless\n", mutants.size(), mutants.size() - harmless,
             harmless);
}

Program program_of_example(const std::string& name) {
  const TempFolder folder;
  const std::string file = (folder.path() / "kernel.wsb").string();
  REQUIRE(run_command({WARPSMITH_BINARY_DIR "/example-" + name, "cpu", file}).status == 0);
  const Bundle bundle = Bundle::read(file);
  return {bundle.text(), bundle.signed_entry(""), bundle.signature()};
}

// One cluster meets three tiles, and stores each after the next one's main loop or within it.
std::vector<SymbolValues> gemm_problems() {
  return {{{"M", 250}, {"N", 760}, {"K", 64}}, {{"M", 250}, {"N", 760}, {"K", 576}}};
}

// One cluster takes each accumulator more than once, and then goes around its ring of stages.
std::vector<SymbolValues> blackwell_problems(std::int64_t tile) {
  return {{{"M", tile - 6}, {"N", 5 * tile - 8}, {"K", 64}},
          {{"M", tile - 6}, {"N", 2 * tile - 8}, {"K", 456}}};
}

TEST_CASE("mistakes in the tutorial's GEMM are found") {
  check_mutants({program_of_example("10-fast-gemm"), gemm_problems(), 2}, 30);
}

TEST_CASE("mistakes in the tutorial's fused RMSNorm and GEMM are found") {
  check_mutants({program_of_example("11-norm-gemm"), gemm_problems(), 2}, 30);
}

TEST_CASE("mistakes in the library's GEMM are found") {
  check_mutants({kernels::plan_gemm({}, {4096, 4096, 4096}).build(), gemm_problems(), 2}, 30);
}

TEST_CASE("mistakes in the tutorial's GEMM for Blackwell are found") {
  check_mutants({program_of_example("12-blackwell-gemm"), blackwell_problems(256), 2}, 40);
}

TEST_CASE("mistakes in the library's GEMM for a pair of Blackwell's blocks are found") {
  const Plan plan = kernels::plan_gemm({.target = "sm_100a"}, {4096, 4096, 4096});
  check_mutants({plan.build(), blackwell_problems(256), 2}, 40);
}

TEST_CASE("mistakes in the library's GEMM for one block of Blackwell are found") {
  const Plan plan = kernels::plan_gemm({.target = "sm_100a"}, {4096, 4096, 4096}, {}, {{64, 64}});
  check_mutants({plan.build(), blackwell_problems(64), 1}, 40);
}

TEST_CASE("mistakes in the library's GEMM for sm_80 are found") {
  const Plan plan = kernels::plan_gemm({.target = "sm_80"}, {4096, 4096, 4096});
  check_mutants({plan.build(), {{{"M", 100}, {"N", 120}, {"K", 320}}}, 2}, 5);
}

TEST_CASE("mistakes in the library's attention are found") {
  const Plan plan = kernels::plan_attention({}, {1, 4, 4, 4096, 4096, 64});
  const auto with_keys = [](std::int64_t keys) {
    return SymbolValues{
        {"batch", 1}, {"heads", 5}, {"kv_heads", 1}, {"queries", 100}, {"keys", keys}};
  };
  check_mutants({plan.build(), {with_keys(100), with_keys(500), with_keys(600)}, 1}, 30);
}

TEST_CASE("mistakes in the library's RMSNorm are found") {
  const Plan plan = kernels::plan_rms_norm({}, {4096, 8000});
  check_mutants({plan.build(), {{{"rows", 5}, {"width", 8000}}}, 2}, 5);
}

}  // namespace
}  // namespace warpsmith::test
