#include "warpsmith/runtime/cuda_host.hpp"

#include <array>
#include <bit>
#include <utility>

#include "runtime/cuda/cuda_context.hpp"

namespace warpsmith {
namespace {

struct BareLaunch {
  std::shared_ptr<void> module;
  void* function = nullptr;
  cuda::LaunchAttribute dependent = {cuda::launch_programmatic_serialization, {1}};
  cuda::LaunchConfig config = {};
  std::vector<void*> parameters;
};

}  // namespace

DeviceId current_cuda_device() {
  int index = 0;
  cuda::check(cuda::driver().cuCtxGetDevice(&index), "find the GPU of the current context");
  return {DeviceKind::cuda, index};
}

CudaContext::CudaContext(int index) : context_(std::make_shared<cuda::Context>(index)) {}

void CudaContext::run(const std::function<void()>& work) const {
  const cuda::Context::Current current(*context_);
  work();
}

void CudaContext::clean_up(const std::function<void()>& work) const noexcept {
  const cuda::Context::Current current(*context_, std::nothrow);
  work();
}

std::function<void()> bare_cuda_launch(const Program& program, const Stream& stream, Dim3 grid,
                                       std::vector<void*> parameters) {
  const cuda::Driver& api = cuda::driver();
  const auto launch = std::make_shared<BareLaunch>();
  void* module = nullptr;
  std::array<char, 256> log = {};
  std::array options = {cuda::jit_error_log, cuda::jit_error_log_size};
  std::array<void*, 2> values = {log.data(), std::bit_cast<void*>(log.size())};
  cuda::check(api.cuModuleLoadDataEx(&module, program.text.c_str(), options.size(), options.data(),
                                     values.data()),
              "load " + program.entry);
  launch->module.reset(module, api.cuModuleUnload);
  cuda::check(api.cuModuleGetFunction(&launch->function, module, program.entry.c_str()),
              "find " + program.entry);
  const Dim3 block = program.signature.block;
  launch->config = {
      {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, 0,
      stream.native(),          &launch->dependent,          program.signature.dependent ? 1U : 0U};
  launch->parameters = std::move(parameters);
  return [&api, launch] {
    cuda::check(
        api.cuLaunchKernelEx(&launch->config, launch->function, launch->parameters.data(), nullptr),
        "launch");
  };
}

}  // namespace warpsmith
