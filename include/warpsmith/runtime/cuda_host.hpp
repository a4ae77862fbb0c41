// Helpers for a host that also calls CUDA or its libraries directly.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "warpsmith/runtime/device.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

namespace cuda {
class Context;
}

/// The GPU whose context is current on this thread. Throws if there is none.
DeviceId current_cuda_device();

/// The context that `Device::cuda` would choose on this thread. Copies share it, and keep a primary
/// context alive.
class CudaContext {
 public:
  explicit CudaContext(int index);

  /// Makes the context current while `work` runs, and then restores the thread's previous context.
  void run(const std::function<void()>& work) const;
  /// The same for a destructor: `work` runs even if the context cannot be made current.
  void clean_up(const std::function<void()>& work) const noexcept;

 private:
  std::shared_ptr<const cuda::Context> context_;
};

/// Loads the program into the current context, and returns a function that only calls
/// `cuLaunchKernelEx`, to measure the driver's own cost. Nothing is validated, and the launch has
/// no clusters or dynamic shared memory. What `parameters` point to must outlive the function.
std::function<void()> bare_cuda_launch(const Program& program, const Stream& stream, Dim3 grid,
                                       std::vector<void*> parameters);

}  // namespace warpsmith
