#include "bench/host/launch_cost.hpp"

#include <array>
#include <chrono>
#include <functional>
#include <vector>

#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/runtime/cuda_host.hpp"
#include "warpsmith/runtime/timing.hpp"

namespace warpsmith::bench {
namespace {

// Few enough for the driver's queue to hold, so that the host never waits for the GPU.
constexpr int launches = 200;
constexpr int rounds = 51;
constexpr std::int64_t row_width = 64;

// The parameters for one row of RMSNorm, as the driver takes them.
struct BareParameters {
  std::vector<void*> addresses() {
    return {&rows,
            &width,
            static_cast<void*>(&x),
            &row_bytes,
            static_cast<void*>(&weight),
            static_cast<void*>(&y),
            &row_bytes,
            &epsilon};
  }

  void* x;
  void* weight;
  void* y;
  std::uint32_t rows = 1;
  std::uint32_t width = row_width;
  std::int64_t row_bytes = row_width * size_of(bf16);
  float epsilon = kernels::rms_norm_epsilon;
};

double time_launches(const Stream& stream, const std::function<void()>& launch) {
  using Clock = std::chrono::steady_clock;
  stream.synchronize();
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < launches; ++i) {
    launch();
  }
  const std::chrono::duration<double, std::micro> elapsed = Clock::now() - start;
  stream.synchronize();
  return elapsed.count() / launches;
}

LaunchCost measure_in_context(const Device& gpu) {
  const Stream stream = gpu.create_stream();
  const Buffer memory = gpu.allocate(3 * row_width * size_of(bf16));
  memory.fill(std::byte{0});
  const std::array tensors = {memory.tensor(bf16, {1, row_width}),
                              memory.tensor(bf16, {row_width}, row_width * size_of(bf16)),
                              memory.tensor(bf16, {1, row_width}, 2 * row_width * size_of(bf16))};
  const std::array scalars = {Number(kernels::rms_norm_epsilon)};
  const Plan plan = kernels::plan_rms_norm(gpu.info(), {1, row_width});
  const Kernel kernel = gpu.load(plan);
  BareParameters parameters = {tensors[0].data, tensors[1].data, tensors[2].data};

  const std::array<std::function<void()>, 3> ways = {
      bare_cuda_launch(plan.build(), stream, {1}, parameters.addresses()),
      [&] { kernel.launch(stream, tensors, scalars); },
      [&] { kernels::rms_norm(stream, tensors[0], tensors[1], tensors[2]); }};
  std::array<std::vector<double>, 3> times;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t way = 0; way < ways.size(); ++way) {
      times.at(way).push_back(time_launches(stream, ways.at(way)));
    }
  }
  return {median(times[0]), median(times[1]), median(times[2])};
}

}  // namespace

LaunchCost measure_launch_cost(const Device& gpu) {
  LaunchCost cost = {};
  CudaContext(gpu.info().id.index).run([&] { cost = measure_in_context(gpu); });
  return cost;
}

}  // namespace warpsmith::bench
