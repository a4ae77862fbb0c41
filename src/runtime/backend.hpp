// The interface that each kind of device implements. The public classes validate every argument
// before it gets here.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/binding/footprint.hpp"
#include "runtime/modules/entry_point.hpp"
#include "warpsmith/runtime/device.hpp"

namespace warpsmith {

/// A resource. The deleter frees it, and keeps alive whatever is needed to do so.
using Handle = std::shared_ptr<void>;

struct CompiledModule {
  Handle handle;
  std::string log = {};  ///< The output of `ptxas` or the driver when it compiled the module.
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;
  /// The architecture of machine code. It differs from the target on a GPU newer than the spec.
  virtual std::string architecture() const = 0;

  virtual Handle allocate(std::size_t bytes) = 0;
  virtual void write(void* to, std::span<const std::byte> from) = 0;
  virtual void read(std::span<std::byte> to, const void* from) = 0;
  virtual void fill(void* to, std::size_t bytes, std::byte value) = 0;
  virtual TensorMap encode(const TensorMapSpec& spec) = 0;

  /// `image` is text for the CPU device, a code object for HIP, and PTX or machine code for CUDA.
  virtual CompiledModule load_module(const std::string& image, const std::string& name,
                                     bool line_info) = 0;
  virtual Handle find_function(const Handle& module, const EntryPoint& entry) = 0;
  /// The device's addresses of a variable that `ModuleContents::variables` lists.
  virtual std::span<std::byte> find_variable(const Handle& module, const std::string& name) = 0;
  /// Prepares a new module's bounded waits, of which there is at least one. Only PTX has them.
  virtual void prepare_waits(const Handle& module, const std::vector<BoundedWait>& waits) = 0;
  virtual std::uint32_t static_shared_bytes(void* function) = 0;
  /// The local memory per thread. It is 0 unless a compiler has allocated the registers.
  virtual std::uint32_t local_bytes(void* function) = 0;
  virtual int resident_clusters(void* function, const LaunchConfig& config) = 0;

  virtual Handle create_stream() = 0;
  /// `parameters` points to each parameter's bytes. `tensors` is empty unless there is a signature.
  virtual void launch(void* stream, const Handle& function, const LaunchConfig& config,
                      void** parameters, std::span<const Footprint> tensors) = 0;
  virtual void copy(void* stream, void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(void* stream, void* to, std::size_t bytes) = 0;
  virtual void synchronize(void* stream) = 0;

  virtual Handle create_event() = 0;
  virtual void record(void* stream, const Handle& event) = 0;
  virtual void wait(void* stream, const Handle& event) = 0;
  virtual bool is_done(void* event) = 0;
  virtual void synchronize_event(void* event) = 0;
  virtual double milliseconds_between(void* start, void* end) = 0;

  virtual Handle capture(void* stream, const std::function<void()>& work) = 0;
  virtual bool is_capturing(void* stream) = 0;
  virtual void launch_graph(void* stream, const Handle& graph) = 0;
};

std::shared_ptr<Backend> open_cpu(const CpuOptions& options, const ModuleOptions& modules);
std::shared_ptr<Backend> open_cuda(int index);
std::shared_ptr<Backend> open_hip(int index);

}  // namespace warpsmith
