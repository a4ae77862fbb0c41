// One interface to every device.
//
//   Device device = Device::cuda();
//   Buffer out = device.allocate(1024);
//   Function fill = device.load(text).function("fill");
//   Stream stream = device.create_stream();
//   stream.launch(fill, {.block = {256}}, {out.data()});
//   stream.synchronize();
//
// Each class is a shared handle. Its resource is freed with the last copy of the handle, and keeps
// the device open until then.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "warpsmith/runtime/entry_point.hpp"
#include "warpsmith/runtime/module_options.hpp"
#include "warpsmith/runtime/tensor.hpp"
#include "warpsmith/support/cpu_options.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/target.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith {

class Backend;
class Bundle;
class CpuDevice;
class Kernel;
class KernelCache;
class ModuleCache;
class ModuleWarnings;
class Stream;
struct Footprint;
struct ModuleContents;
struct PlainArguments;
struct Plan;

/// The properties of a device that a plan may depend on. The limits default to those of `target`.
struct DeviceInfo {
  DeviceId id = {};
  std::string name = {};
  /// The target to build for. For a GPU newer than the spec, it is the newest compatible target.
  std::string target = "sm_90a";
  int multiprocessors = Target(target, {}).limits().multiprocessors;
  /// The most shared memory that one block can have.
  std::uint32_t max_shared_bytes = Target(target, {}).limits().block_shared_bytes;
  /// The size of the last-level cache: the L2, or an MI300's Infinity Cache.
  std::uint64_t cache_bytes = Target(target, {}).limits().last_cache_bytes();
  /// The release of the driver, such as "CUDA 13.0" or "HIP 6.3". Empty for the CPU device.
  std::string driver = {};
  /// 1 if the device has no clusters.
  std::uint32_t max_cluster_blocks = Target(target, {}).limits().cluster_blocks;
};

/// Device memory. Reads, writes and fills first wait for the default stream and for every stream
/// from `create_stream`, and are complete when they return.
class Buffer {
 public:
  void* data() const;
  std::size_t size() const;

  void write(std::span<const std::byte> bytes, std::size_t offset = 0) const;
  void read(std::span<std::byte> bytes, std::size_t offset = 0) const;
  void fill(std::byte value) const;

  /// Copies the values to the start of the buffer. Throws if they do not fit.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  void upload(const std::vector<T>& values) const {
    write(std::as_bytes(std::span(values)));
  }

  /// Copies as many whole elements as the buffer holds to the host.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> download() const {
    std::vector<T> values(size() / sizeof(T));
    read(std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// Reads the buffer as elements of `dtype`, and converts them to doubles.
  std::vector<double> download_as(Type dtype) const;

  /// Returns a contiguous tensor that starts `offset` bytes in, and keeps the buffer alive. Throws
  /// if the tensor does not fit.
  Tensor tensor(Type dtype, Extents shape, std::size_t offset = 0) const;

 private:
  friend class Device;
  friend class LoadedModule;
  Buffer(std::shared_ptr<Backend> backend, std::size_t size);
  Buffer(std::shared_ptr<Backend> backend, std::shared_ptr<const Allocation> memory);
  std::byte* checked(std::size_t offset, std::size_t bytes) const;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<const Allocation> memory_;
};

/// One kernel of a loaded module.
class Function {
 public:
  /// How many clusters of this shape the device runs at once. The grid is ignored.
  int resident_clusters(const LaunchConfig& config) const;
  /// The kernel's declared parameters and launch bounds.
  const EntryPoint& entry_point() const { return *entry_; }

 private:
  friend class CpuDevice;
  friend class Kernel;
  friend class LoadedModule;
  friend class Stream;
  Function() = default;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<void> handle_;
  std::shared_ptr<const EntryPoint> entry_;
};

class LoadedModule {
 public:
  Function function(std::string_view name) const;
  /// The names that `function` takes.
  std::vector<std::string> kernels() const;

  /// The memory of a `.global` or `.const` variable, or of AMDGCN data with global linkage and a
  /// `.size`. The buffer keeps the module loaded. Each load of a module has its own variables.
  Buffer variable(std::string_view name) const;
  /// The names that `variable` takes.
  const std::vector<std::string>& variables() const;

 private:
  friend class Kernel;
  friend class ModuleCache;
  LoadedModule() = default;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<void> handle_;
  std::shared_ptr<const ModuleContents> contents_;
  std::shared_ptr<const ModuleWarnings> warnings_;
};

/// The bytes of one kernel parameter. It points to the value, which must outlive the launch call.
struct ParameterBytes {
  template <class T>
    requires std::is_trivially_copyable_v<T>
  ParameterBytes(const T& value) : data(static_cast<const void*>(&value)), size(sizeof(T)) {
    if constexpr (std::is_floating_point_v<T>) {
      type = sizeof(T) == 4 ? f32 : f64;
    } else if constexpr (std::is_scalar_v<T> && sizeof(T) >= 4) {
      type = sizeof(T) == 4 ? u32 : u64;
    }
  }
  /// Untyped bytes, which any parameter of the same size accepts.
  ParameterBytes(const void* data, std::size_t size) : data(data), size(size) {}
  ParameterBytes() = default;

  const void* data = nullptr;
  std::size_t size = 0;
  /// Distinguishes integers from floats. A short integer counts as bits, since it may hold an f16.
  Type type = b8;
};

/// A point in a stream.
class Event {
 public:
  /// Waits for this event, and returns the time since `start`.
  double milliseconds_since(const Event& start) const;
  /// Returns whether the work before the event has finished, without waiting.
  bool is_done() const;
  /// Waits for the work before the event. It returns at once if the event was never recorded.
  void synchronize() const;

 private:
  friend class Device;
  friend class Stream;
  Event() = default;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<void> handle_;
};

/// Captured work. It keeps alive its kernels, and the buffers that their arguments point into.
class Graph {
  friend class Stream;
  Graph() = default;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<void> handle_;
};

class Device {
 public:
  /// Runs PTX and AMDGCN on the host. A launch runs immediately, and may throw a `KernelFault`.
  static Device cpu(const CpuOptions& options = {},
                    const ModuleOptions& modules = ModuleOptions::from_environment());
  /// Uses the thread's current context if it is one of this GPU's, and otherwise the primary one.
  /// Throws `Unavailable` if there is no driver or no such GPU.
  static Device cuda(int index = 0,
                     const ModuleOptions& modules = ModuleOptions::from_environment());
  /// Opens an AMD GPU, which runs AMDGCN. Throws `Unavailable` if there is no ROCm or no such GPU.
  static Device hip(int index = 0,
                    const ModuleOptions& modules = ModuleOptions::from_environment());
  /// Opens "cpu", "cuda" or "hip". The name can include a GPU's index, as in "cuda:1", or the CPU
  /// device's target, as in "cpu:gfx942".
  static Device open(std::string_view name);

  const DeviceInfo& info() const;

  Buffer allocate(std::size_t bytes) const;
  /// Returns a new buffer that holds a copy of the values.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  Buffer upload(const std::vector<T>& values) const {
    Buffer buffer = allocate(values.size() * sizeof(T));
    buffer.upload(values);
    return buffer;
  }
  /// Like `upload`, but converts each value to `dtype`. Floats are rounded to nearest, and 8-bit
  /// floats saturate as in a `cast`. Integers are rounded toward zero, and must be in range.
  Buffer upload_as(Type dtype, const std::vector<double>& values) const;

  TensorMap encode(const TensorMapSpec& spec) const;

  /// Compiles PTX or AMDGCN, or finds it in a cache. `name` is for diagnostics.
  LoadedModule load(const std::string& text, const std::string& name = "") const;
  /// A GPU loads the bundle's machine code if it matches its target. Otherwise the text is loaded.
  LoadedModule load(const Bundle& bundle) const;
  /// Builds and compiles a plan's kernel, or finds it in this device's cache.
  Kernel load(const Plan& plan) const;

  /// The new stream is not ordered with the default stream. Destroying its last copy waits for its
  /// work.
  Stream create_stream() const;
  /// Wraps a `CUstream` or `hipStream_t` that the caller owns. Null is the default stream.
  Stream borrow_stream(void* native) const;
  Event create_event() const;

  /// Treats a finding as this device treats its own: drops it if the rules allow it, throws it if
  /// it is an error or denied, and otherwise passes it to the warning handler.
  void report(const Diagnostic& finding) const;

 private:
  friend class CpuDevice;
  friend class Stream;
  Device(std::shared_ptr<Backend> backend, const ModuleOptions& modules);

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<ModuleCache> modules_;
  std::shared_ptr<KernelCache> kernels_;
};

/// Work that runs in order.
class Stream {
 public:
  const Device& device() const { return device_; }
  void* native() const { return handle_.get(); }

  /// Validates the launch shape, and the parameters' sizes and kinds, against the kernel's
  /// declaration, and then launches it.
  void launch(const Function& function, const LaunchConfig& config,
              std::span<const ParameterBytes> parameters) const;
  void launch(const Function& function, const LaunchConfig& config,
              std::initializer_list<ParameterBytes> parameters) const {
    launch(function, config, std::span(parameters));
  }
  /// The same for tensors and numbers, which runtime/plain_launch.hpp describes.
  void launch_with(const Function& function, const LaunchConfig& config,
                   const PlainArguments& arguments) const;
  /// Throws if the two ranges overlap.
  void copy(void* to, const void* from, std::size_t bytes) const;
  /// Sets the bytes to 0.
  void clear(void* to, std::size_t bytes) const;
  void record(const Event& event) const;
  /// Makes this stream's later work wait for the work before the event, as it was last recorded.
  void wait(const Event& event) const;
  void synchronize() const;

  /// Captures the work that `work` submits to this stream, without running it.
  Graph capture(const std::function<void()>& work) const;
  /// Whether this stream is being captured, by `capture` or by the owner of a borrowed stream.
  bool is_capturing() const;
  void launch(const Graph& graph) const;

 private:
  friend class CpuDevice;
  friend class Device;
  friend class Kernel;
  Stream(Device device, std::shared_ptr<void> handle);
  Backend& backend_of(const std::shared_ptr<Backend>& other, std::string_view what) const;
  void launch(const Function& function, const LaunchConfig& config,
              std::span<const ParameterBytes> parameters, std::span<const Footprint> tensors) const;

  Device device_;
  std::shared_ptr<void> handle_;
};

}  // namespace warpsmith
