#include "cpu_device.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "host_data.hpp"
#include "memory_growth.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::bench {
namespace {

using Prepare = std::function<Launcher(const Stream&)>;

double median_seconds(const Launcher& launch) {
  using Clock = std::chrono::steady_clock;
  std::array<double, 3> seconds = {};
  for (double& time : seconds) {
    const Clock::time_point start = Clock::now();
    launch();
    time = std::chrono::duration<double>(Clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return seconds[1];
}

// The statistics come at the end of a launch, while all of its shadow memory is still there.
double bytes_added_by(const Prepare& prepare) {
  MemoryGrowth growth;
  double bytes = 0;
  const auto note = [&](std::string_view /*text*/) {
    bytes = growth.bytes();
  };
  const Launcher launch = prepare(Device::cpu({.stats = true, .print = note}).create_stream());
  growth = MemoryGrowth();
  launch();
  return bytes;
}

void vector_add(ptx::Builder& k) {
  const std::array pointers = {k.load_param(u64, "x"), k.load_param(u64, "y"),
                               k.load_param(u64, "sum")};
  const Reg n = k.load_param(u32, "n");
  const Reg i = k.let(ptx::ctaid.x * ptx::ntid.x + ptx::tid.x, "i");
  k.if_(i < n, [&] {
    const Regs v = k.regs(f32, 2, "v");
    for (const Reg& pointer : pointers) {
      k << ptx::mad.wide.u32(pointer, i, 4, pointer);
    }
    k << ptx::ld.global.f32(v[0], mem(pointers[0]));
    k << ptx::ld.global.f32(v[1], mem(pointers[1]));
    k << ptx::add.f32(v[0], v[0], v[1]);
    k << ptx::st.global.f32(mem(pointers[2]), v[0]);
  });
}

// It has run once, and been checked.
Launcher verified_vector_add(const Stream& stream, std::uint32_t size) {
  const Device& device = stream.device();
  ptx::ModuleBuilder module(device.info().target);
  module.kernel("vector_add", vector_add);
  const Function function = device.load(ptx::emit(module.ir())).function("vector_add");
  const HostArray x = HostArray::random(f32, size, 1);
  const HostArray y = HostArray::random(f32, size, 2);
  const GuardedOutput sum(device, f32, 1, size);
  Launcher launch = [=, buffers = std::array{x.upload(device), y.upload(device)}] {
    stream.launch(function, {.grid = {ceil_div(size, 256U)}, .block = {256}},
                  {buffers[0].data(), buffers[1].data(), sum.tensor().data, size});
  };
  launch();
  const HostArray sums = sum.download();
  for (std::uint32_t i = 0; i < size; ++i) {
    if (sums[i] != static_cast<float>(x[i] + y[i])) {
      report_mismatch("the host's sum", 0, i, sums[i], x[i] + y[i]);
    }
  }
  return launch;
}

CpuDeviceResult measure(std::string_view kernel, Shape shape, double buffer_bytes,
                        const Prepare& prepare) {
  return {kernel, std::move(shape), median_seconds(prepare(Device::cpu().create_stream())),
          bytes_added_by(prepare) / buffer_bytes};
}

}  // namespace

CpuDeviceResult gemm_on_cpu_device(std::int64_t size) {
  const Problem problem = {bf16, {size, size, size}};
  gemm_entry().workload(Device::cpu().create_stream(), problem)->verify();
  return measure("gemm", problem.shape, 3.0 * static_cast<double>(size * size * size_of(bf16)),
                 [&](const Stream& stream) {
                   const std::shared_ptr<Workload> workload =
                       gemm_entry().workload(stream, problem);
                   return [workload, launch = workload->new_buffer_set().ours] {
                     launch();
                   };
                 });
}

CpuDeviceResult vector_add_on_cpu_device(std::uint32_t size) {
  return measure("vector_add", {size}, 3.0 * size * size_of(f32),
                 [&](const Stream& stream) { return verified_vector_add(stream, size); });
}

}  // namespace warpsmith::bench
