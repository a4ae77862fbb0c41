#include "launch_cost.hpp"

#include <array>
#include <bit>
#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/cuda/cuda_context.hpp"
#include "timing.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::bench {
namespace {

// Few enough for the driver's queue to hold, so that the host never waits for the GPU.
constexpr int launches = 200;
constexpr int rounds = 51;
constexpr std::int64_t row_width = 64;

// One row of RMSNorm, through the driver alone.
class BareLaunch {
 public:
  BareLaunch(const Program& program, const Stream& stream, void* x, void* weight, void* y)
      : x_(std::bit_cast<cuda::Pointer>(x)),
        weight_(std::bit_cast<cuda::Pointer>(weight)),
        y_(std::bit_cast<cuda::Pointer>(y)) {
    void* module = nullptr;
    std::array<char, 256> log = {};
    std::array options = {cuda::jit_error_log, cuda::jit_error_log_size};
    std::array<void*, 2> values = {log.data(), std::bit_cast<void*>(log.size())};
    cuda::check(api_.cuModuleLoadDataEx(&module, program.text.c_str(), options.size(),
                                        options.data(), values.data()),
                "load rms_norm");
    module_.reset(module, api_.cuModuleUnload);
    cuda::check(api_.cuModuleGetFunction(&function_, module, program.entry.c_str()),
                "find rms_norm");
    config_ = {{1, 1, 1},   {program.signature.block.x, 1, 1},    0, stream.native(),
               &dependent_, program.signature.dependent ? 1U : 0U};
  }

  void operator()() {
    cuda::check(api_.cuLaunchKernelEx(&config_, function_, parameters_.data(), nullptr), "launch");
  }

 private:
  const cuda::Driver& api_ = cuda::driver();
  std::shared_ptr<void> module_;
  void* function_ = nullptr;
  cuda::LaunchAttribute dependent_ = {cuda::launch_programmatic_serialization, {1}};
  cuda::LaunchConfig config_ = {};

  std::uint32_t rows_ = 1;
  std::uint32_t width_ = row_width;
  std::int64_t row_bytes_ = row_width * size_of(bf16);
  float epsilon_ = kernels::rms_norm_epsilon;
  cuda::Pointer x_;
  cuda::Pointer weight_;
  cuda::Pointer y_;
  std::array<void*, 8> parameters_ = {&rows_,   &width_, &x_,         &row_bytes_,
                                      &weight_, &y_,     &row_bytes_, &epsilon_};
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

}  // namespace

LaunchCost measure_launch_cost(const Device& gpu) {
  const cuda::Context context(gpu.info().id.index);
  const cuda::Context::Current current(context);
  const Stream stream = gpu.create_stream();
  const Buffer memory = gpu.allocate(3 * row_width * size_of(bf16));
  memory.fill(std::byte{0});
  const std::array tensors = {memory.tensor(bf16, {1, row_width}),
                              memory.tensor(bf16, {row_width}, row_width * size_of(bf16)),
                              memory.tensor(bf16, {1, row_width}, 2 * row_width * size_of(bf16))};
  const std::array scalars = {Number(kernels::rms_norm_epsilon)};
  const Plan plan = kernels::plan_rms_norm(gpu.info(), {1, row_width});
  const Kernel kernel = gpu.load(plan);
  BareLaunch bare(plan.build(), stream, tensors[0].data, tensors[1].data, tensors[2].data);

  const std::array<std::function<void()>, 3> ways = {
      std::ref(bare), [&] { kernel.launch(stream, tensors, scalars); },
      [&] { kernels::rms_norm(stream, tensors[0], tensors[1], tensors[2]); }};
  std::array<std::vector<double>, 3> times;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t way = 0; way < ways.size(); ++way) {
      times.at(way).push_back(time_launches(stream, ways.at(way)));
    }
  }
  return {median(times[0]), median(times[1]), median(times[2])};
}

}  // namespace warpsmith::bench
