// Timing and tuning a user's kernel from C++. The stand-in's clock gives a launch 100 us, and a
// copy 50.
#include "warpsmith/runtime/timing.hpp"

#include "embedding/fixtures.hpp"

namespace warpsmith::test {
namespace {

TimingProblem eight_elements() {
  return {.sizes = {{"n", 8}}};
}

Signature gather() {
  const Expr m = symbol("M");
  const Expr n = symbol("N");
  const Expr k = symbol("K");
  return {.tensors = {{"table", Direction::input, f16x2, {k, n}, {1, symbol("pitch")}},
                      {"index", Direction::input, s32, {m}},
                      {"out", Direction::output, f32, {m, n}, {symbol("row"), 1}}},
          .scalars = {{"scale", f32}, {"K", s32}, {"seed", u32}}};
}

TimingProblem gather_problem() {
  return {{{"M", 100}, {"N", 3}, {"K", 5}}, {{"seed", 7}}, {{"index", ValueRange{0, 4}}}};
}

TEST_CASE("arguments are made from a signature and its sizes") {
  CHECK(size_symbols(gather()) == std::vector<std::string>{"M", "N", "K"});
  TimingProblem problem = gather_problem();
  problem.sizes["row"] = 8;
  RandomArguments arguments(gather(), problem);
  CHECK(to_string(arguments.shapes()[0].strides) == "[1, 5]");
  CHECK(to_string(arguments.shapes()[2].strides) == "[8, 1]");
  CHECK(arguments.bytes() == 4 * (15 + 100 + 300));
  CHECK(std::get<double>(arguments.scalars()[0].value) == 1);
  CHECK(std::get<std::int64_t>(arguments.scalars()[1].value) == 5);
  CHECK(arguments.inputs()[0].size() == 30);
  const std::vector<double> index = arguments.inputs()[1].values(0, 100);
  CHECK(std::set(index.begin(), index.end()) == std::set<double>{0, 1, 2, 3, 4});
}

TEST_CASE("a problem that leaves something open is refused") {
  const auto refusal = [](const std::function<void(TimingProblem&)>& spoil) {
    TimingProblem problem = gather_problem();
    spoil(problem);
    return error_of([&] { RandomArguments(gather(), problem); }).message;
  };
  CHECK(has(refusal([](auto& p) { p.fills.clear(); }), "the s32 tensor 'index' needs a fill"));
  CHECK(has(refusal([](auto& p) { p.scalars.clear(); }), "scalar 'seed' needs a value"));
  CHECK(has(refusal([](auto& p) { p.sizes.erase("N"); }), "nothing gives the size N"));
  CHECK(has(refusal([](auto& p) { p.sizes["L"] = 1; }), "no size 'L'; use M, N, K"));
  CHECK(has(refusal([](auto& p) { p.sizes["N"] = -1; }), "negative"));
  CHECK(has(refusal([](auto& p) { p.sizes["M"] = 1LL << 60; }), "larger than any memory"));
  CHECK(has(refusal([](auto& p) { p.fills["out"] = ValueRange{0}; }), "no input 'out'"));
  CHECK(has(refusal([](auto& p) { p.fills["index"] = ValueRange{0, 1e10}; }), "cannot be filled"));
  CHECK(has(refusal([](auto& p) { p.fills["index"] = "abcd"; }), "but its fill has 4"));
}

TEST_CASE("the CPU device is not timed") {
  const Device device = Device::cpu();
  CHECK_THROWS_AS(time_kernel(device.create_stream(), Kernel(device, adding(1)), eight_elements()),
                  Unavailable);
}

TEST_CASE("a kernel is timed after one run that must fill its output", "[stand-in]") {
  NEEDS_STAND_IN();
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const KernelTiming timing =
      time_kernel(stream, Kernel(device, adding_variants()), eight_elements());
  CHECK(timing.rested == Approx(100));
  CHECK(timing.variant == "aligned");
  const auto failure_with_grid = [&](int blocks) {
    Program program = adding(1);
    program.signature.grid[0] = blocks;
    program.signature.tensors[0].shape = {16};
    return error_of([&] { time_kernel(stream, Kernel(device, program), eight_elements()); })
        .message;
  };
  CHECK(has(failure_with_grid(7), "did not write element 7 of its output 'y'"));
  CHECK(has(failure_with_grid(9), "wrote past its output"));
}

TEST_CASE("any launchers are timed over all their sets", "[stand-in]") {
  NEEDS_STAND_IN();
  const Stream stream = Device::cuda().create_stream();
  const Buffer buffer = stream.device().allocate(2);
  std::set<std::size_t> used;
  const SetLauncher once = [&](std::size_t set) {
    used.insert(set);
    stream.copy(buffer.data(), static_cast<char*>(buffer.data()) + 1, 1);
  };
  const SetLauncher twice = [&](std::size_t set) {
    once(set);
    once(set);
  };
  const std::vector<Timing> timings = time_launches(stream, 9, {once, twice});
  CHECK(timings.at(0).rested == Approx(50));
  CHECK(timings.at(1).sustained == Approx(100));
  CHECK(used.size() == 9);
}

TEST_CASE("the fastest variant that agrees with the default wins", "[stand-in]") {
  NEEDS_STAND_IN();
  const Program slow = in_sequence("slow", {{adding(0.5), {"x", "t"}}, {adding(0.5), {"t", "y"}}},
                                   {{"t", Direction::output, f32, {symbol("n")}}});
  const Device device = Device::cuda();
  const Kernel add(device, Bundle::of_variants("add", {{"slow", Bundle(slow)},
                                                       {"wrong", Bundle(adding(1.01))},
                                                       {"long", Bundle(adding(1)), symbol("n") > 8},
                                                       {"close", Bundle(adding(1.00001))}}));
  const Tuned tuned = tune(device.create_stream(), add, eight_elements());
  REQUIRE(tuned.trials.size() == 3);
  CHECK(tuned.trials[0].microseconds == Approx(200));
  CHECK(has(tuned.trials[1].mismatch.value_or(""), "but the default gives"));
  Tuning tuning;
  tuned.store_in(tuning, device.info());
  CHECK(time_kernel(device.create_stream(), add, eight_elements(), &tuning).variant == "close");
}

TEST_CASE("choices are tuned under their own key and tolerance", "[stand-in]") {
  NEEDS_STAND_IN();
  const Choices choices = {
      {"add", "8"},
      {{"exact", {"", [] { return adding(1); }}}, {"rough", {"", [] { return adding(1.01); }}}}};
  const Stream stream = Device::cuda().create_stream();
  const Tuned tuned = tune(stream, choices, {.sizes = eight_elements().sizes, .tolerance = 0.1});
  CHECK(tuned.key.problem == "8");
  CHECK(!tuned.trials.at(1).mismatch);
  CHECK(tuned.winner == 0);
}

}  // namespace
}  // namespace warpsmith::test
