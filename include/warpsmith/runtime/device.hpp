// One interface to every device.
//
//   Device device = Device::cuda();
//   Buffer out = device.allocate(1024);
//   Function fill = device.load(text).function("fill");
//   Stream stream = device.create_stream();
//   stream.launch(fill, {.block = {256}}, {out.data()});
//   stream.synchronize();
//
// Each class is a shared handle: what it stands for is freed with its last copy, and keeps the
// device open until then.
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
class Kernel;
class KernelCache;
class ModuleCache;
class ModuleWarnings;
class Stream;
struct EntryPoint;
struct ModuleContents;
struct Plan;

/// What a plan may depend on. The limits default to those of `target` in the table of targets.
struct DeviceInfo {
  DeviceId id = {};
  std::string name = {};
  /// What to build for. For a GPU newer than the spec, it is the newest target that runs there.
  std::string target = "sm_90a";
  int multiprocessors = Target(target, {}).limits().multiprocessors;
  /// For one block.
  std::uint32_t max_shared_bytes = Target(target, {}).limits().block_shared_bytes;
  /// Of the last cache before memory: the L2, or an MI300's Infinity Cache.
  std::uint64_t cache_bytes = Target(target, {}).limits().last_cache_bytes();
  /// The release of the driver, such as "CUDA 13.0" or "HIP 6.3". Empty for the CPU device.
  std::string driver = {};
  /// 1 if the device has no clusters.
  std::uint32_t max_cluster_blocks = Target(target, {}).limits().cluster_blocks;
};

/// Device memory. Its calls wait for the work on the default stream and on those of
/// `create_stream`, and are complete when they return.
class Buffer {
 public:
  void* data() const;
  std::size_t size() const;

  void write(std::span<const std::byte> bytes, std::size_t offset = 0) const;
  void read(std::span<std::byte> bytes, std::size_t offset = 0) const;
  void fill(std::byte value) const;

  /// As many whole elements as it holds.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> download() const {
    std::vector<T> values(size() / sizeof(T));
    read(std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// The values of its elements, if they are of this type.
  std::vector<double> download_as(Type dtype) const;

  /// A packed view that starts `offset` bytes in, and keeps the buffer alive. Throws if it does
  /// not fit.
  Tensor tensor(Type dtype, Extents shape, std::size_t offset = 0) const;

 private:
  friend class Device;
  Buffer(std::shared_ptr<Backend> backend, std::size_t size);
  std::byte* checked(std::size_t offset, std::size_t bytes) const;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<const Allocation> memory_;
};

/// One kernel of a loaded module.
class Function {
 public:
  /// How many clusters of this shape the device runs at once. The grid is ignored.
  int resident_clusters(const LaunchConfig& config) const;
  /// What the kernel declares. Its definition is the library's own.
  const EntryPoint& entry_point() const { return *entry_; }

 private:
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

 private:
  friend class Kernel;
  friend class ModuleCache;
  LoadedModule() = default;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<void> handle_;
  std::shared_ptr<const ModuleContents> contents_;
  std::shared_ptr<const ModuleWarnings> warnings_;
};

/// The bytes of one kernel parameter. It refers to the value, which must last until the launch.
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
  /// Bytes of no type, which any parameter of their size takes.
  ParameterBytes(const void* data, std::size_t size) : data(data), size(size) {}
  ParameterBytes() = default;

  const void* data = nullptr;
  std::size_t size = 0;
  /// Tells integers from floats. A short integer counts as bits, since it may hold an f16.
  Type type = b8;
};

/// A point in a stream.
class Event {
 public:
  /// Waits for this event, and gives the time since `start`.
  double milliseconds_since(const Event& start) const;
  /// Whether the work before it has ended. It does not wait.
  bool is_done() const;

 private:
  friend class Device;
  friend class Stream;
  Event() = default;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<void> handle_;
};

/// Recorded work. It keeps alive its kernels, and the buffers that their arguments point into.
class Graph {
  friend class Stream;
  Graph() = default;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<void> handle_;
};

class Device {
 public:
  /// Runs PTX and AMDGCN on the host. A launch runs at once, and may throw a `KernelFault`.
  static Device cpu(const CpuOptions& options = {},
                    const ModuleOptions& modules = ModuleOptions::from_environment());
  /// Uses the thread's current context if it is one of this GPU's, and otherwise the primary one.
  /// Throws `Unavailable` if there is no driver or no such GPU.
  static Device cuda(int index = 0,
                     const ModuleOptions& modules = ModuleOptions::from_environment());
  /// An AMD GPU, which runs AMDGCN. Throws `Unavailable` if there is no ROCm or no such GPU.
  static Device hip(int index = 0,
                    const ModuleOptions& modules = ModuleOptions::from_environment());
  /// "cpu", "cuda" or "hip"; with an index, "cuda:1"; with `CpuOptions::target`, "cpu:gfx942".
  static Device open(std::string_view name);

  const DeviceInfo& info() const;

  Buffer allocate(std::size_t bytes) const;
  /// A new buffer that holds a copy of these.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  Buffer upload(const std::vector<T>& values) const {
    Buffer buffer = allocate(values.size() * sizeof(T));
    buffer.write(std::as_bytes(std::span(values)));
    return buffer;
  }
  /// The same, with each rounded to the nearest float, or toward zero to an integer, which must
  /// be in its type's range. An 8-bit float saturates, as in a `cast`.
  Buffer upload_as(Type dtype, const std::vector<double>& values) const;

  TensorMap encode(const TensorMapSpec& spec) const;

  /// Compiles PTX or AMDGCN, or finds it in a cache. `name` is for diagnostics.
  LoadedModule load(const std::string& text, const std::string& name = "") const;
  /// A GPU takes the machine code if it is for its target. Any other device takes the text.
  LoadedModule load(const Bundle& bundle) const;
  /// Builds and compiles a plan's kernel, or finds it in this device's cache.
  Kernel load(const Plan& plan) const;

  /// It is not ordered with the default stream. Dropping its last copy waits for its work.
  Stream create_stream() const;
  /// Wraps a `CUstream` or `hipStream_t` that the caller owns. Null is the default stream.
  Stream borrow_stream(void* native) const;
  Event create_event() const;

  /// Treats a finding as this device treats its own: drops it if the rules allow it, throws it if
  /// it is an error or denied, and otherwise passes it to the warning handler.
  void report(const Diagnostic& finding) const;

 private:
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

  /// Holds the shape and the parameters' sizes and kinds to what the kernel declares, then launches
  /// it.
  void launch(const Function& function, const LaunchConfig& config,
              std::span<const ParameterBytes> parameters) const;
  void launch(const Function& function, const LaunchConfig& config,
              std::initializer_list<ParameterBytes> parameters) const {
    launch(function, config, std::span(parameters));
  }
  /// Throws if the two ranges overlap.
  void copy(void* to, const void* from, std::size_t bytes) const;
  /// Sets the bytes to 0.
  void clear(void* to, std::size_t bytes) const;
  void record(const Event& event) const;
  void synchronize() const;

  /// Records what `work` puts on this stream, and runs none of it.
  Graph capture(const std::function<void()>& work) const;
  /// Whether a graph is being captured on it, by `capture` or by the owner of a borrowed stream.
  bool is_capturing() const;
  void launch(const Graph& graph) const;

 private:
  friend class Device;
  friend class Kernel;
  Stream(Device device, std::shared_ptr<void> handle);
  Backend& backend_of(const std::shared_ptr<Backend>& other, std::string_view what) const;

  Device device_;
  std::shared_ptr<void> handle_;
};

}  // namespace warpsmith
