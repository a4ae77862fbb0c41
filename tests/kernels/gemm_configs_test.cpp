// Each way that the wgmma kernel can divide its work, on so few multiprocessors that blocks loop.
#include "kernels/gemm_case.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"

namespace warpsmith::test {
namespace {

namespace epilogues = kernels::epilogues;
using kernels::GemmProblem;
using kernels::Major;

Device small_device(int multiprocessors, std::uint64_t seed = 0) {
  return strict_cpu({.multiprocessors = multiprocessors, .seed = seed});
}

GemmCase with_bias(const GemmProblem& problem) {
  return {.problem = problem,
          .epilogue = {epilogues::bias(bf16)},
          .reference = [](const auto& sum, const auto& input, std::int64_t column) {
            return sum(column) + input(0, column);
          }};
}

TEST_CASE("a cluster shares both operands") {
  const std::vector<std::string> names = {"128x128.multicast2x2", "128x64.multicast1x2"};
  GemmCase{{264, 264, 456}}.check_configs(small_device(4), names);
  GemmCase{{130, 264, 72, f16, f16, Major::mn, Major::mn}}.check_configs(small_device(4, 1), names);
  GemmCase{{140, 520, 72}}.check_configs(small_device(4, 2), {"128x256.multicast2x2"});
}

// With K = 136, the last stage's second half lies wholly outside the matrices.
TEST_CASE("a stage holds a K slice of 128") {
  for (const std::int64_t k : {8, 136, 712}) {
    GemmCase{{70, 136, k}}.check_configs(small_device(2),
                                         {"64x128.k128", "64x128.k128.multicast2"});
  }
  GemmCase{{70, 136, 200, f16, f16, Major::mn, Major::mn}}.check_configs(
      small_device(2), {"128x64.k128.multicast1x2"});
}

TEST_CASE("a tile may be any multiple of 16 wide, and a narrow one of 8") {
  with_bias({130, 424, 200})
      .check_configs(small_device(2),
                     {"128x16", "64x40", "128x80", "128x144.multicast2", "128x208", "64x240"});
}

TEST_CASE("a tile may have 256 rows") {
  with_bias({300, 264, 328})
      .check_configs(small_device(2), {"256x96", "256x128.multicast1x2", "256x176", "256x192"});
  GemmCase{{.m = 200, .n = 72, .k = 72, .a_major = Major::mn, .batches = 3}}.check_configs(
      small_device(1), {"256x128"});
}

// Each K leaves the other warpgroup's slices at another place in the ring, or whole laps ahead.
TEST_CASE("two warpgroups take tiles in turn") {
  for (const std::int64_t k : {64, 200, 712}) {
    with_bias({130, 520, k}).check_configs(small_device(2, k), {"128x192.multicast2.ping_pong"});
  }
  with_bias({130, 264, 136})
      .check_configs(small_device(1),
                     {"64x256.ping_pong", "128x160.ping_pong", "128x128.ping_pong"});
  GemmCase{{8, 8, 8}}.check_configs(small_device(2), {"128x128.ping_pong"});
}

// On four multiprocessors, these leave the last wave 1, 2, 3 and 0 tiles. Three are not split.
TEST_CASE("a cluster splits the tiles of the last wave") {
  for (const std::int64_t tiles : {1, 5, 6, 7, 8}) {
    with_bias({70, 128 * tiles - 8, 200})
        .check_configs(small_device(4, tiles), {"128x128.split2.last_wave"});
  }
  with_bias({70, 1100, 328}).check_configs(small_device(4), {"128x256.split4.last_wave"});
  with_bias({70, 520, 136}).check_configs(small_device(2), {"128x192.split2.last_wave"});
}

TEST_CASE("a split last wave gives the same bits in any order of execution") {
  const auto product = [](std::uint64_t seed) {
    const Device device = small_device(4, seed);
    const Buffer a = bench::HostArray::random(bf16, 64 * 512, 1).upload(device);
    const Buffer b = bench::HostArray::random(bf16, 640 * 512, 2).upload(device);
    const Buffer c = device.allocate(64 * 640 * size_of(f32));
    device.load(plan_named("128x128.split4.last_wave", device.info(), {64, 640, 512, bf16, f32}))
        .launch(device.create_stream(),
                {a.tensor(bf16, {64, 512}), b.tensor(bf16, {640, 512}), c.tensor(f32, {64, 640})});
    return c.download<std::uint32_t>();
  };
  CHECK((product(1) == product(2)));
}

// Five tiles take two waves on three blocks, as they would on four.
TEST_CASE("only as many clusters are launched as get equal work") {
  const Device device = strict_cpu({.multiprocessors = 4, .trace = TracedThread{3, 0}});
  const auto launch = [&] {
    GemmCase{{8, 5 * 16, 8}}.check_configs(device, {"64x16"});
  };
  CHECK(has(error_of(launch).message, "this launch has 3 blocks"));
}

TEST_CASE("dependent launch can be turned off, and the tuner tries that") {
  const auto is_dependent = [](const Plan& plan) {
    const Program program = plan.build();
    CHECK(program.signature.dependent ==
          (program.text.find("griddepcontrol") != std::string::npos));
    return program.signature.dependent;
  };
  for (const char* target : {"sm_90a", "sm_120"}) {
    GemmProblem problem = {256, 256, 256};
    const Plan usual = kernels::plan_gemm({.target = target}, problem);
    problem.dependent_launch = false;
    const Plan serial = kernels::plan_gemm({.target = target}, problem);
    CHECK(is_dependent(usual));
    CHECK(!is_dependent(serial));
    CHECK(usual.variant != serial.variant);
  }
  const kernels::Choices choices = kernels::gemm_choices({}, {4096, 4096, 4096});
  CHECK(choices.list.at(1).config == "128x256.multicast2.serial");
  CHECK(!is_dependent(choices.list.at(1).plan));
}

}  // namespace
}  // namespace warpsmith::test
