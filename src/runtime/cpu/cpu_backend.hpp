// The CPU device: host memory, and streams that do their work at once.
#pragma once

#include <memory>
#include <mutex>

#include "runtime/backend.hpp"
#include "runtime/cpu/cpu_worker.hpp"

namespace warpsmith {

class CpuBackend final : public Backend, public std::enable_shared_from_this<CpuBackend> {
 public:
  /// `is_for_driver` makes it the device of a `CpuDevice`.
  CpuBackend(const CpuOptions& options, const ModuleOptions& modules, bool is_for_driver);

  const DeviceInfo& info() const override { return info_; }
  std::string architecture() const override { return info_.target; }

  Handle allocate(std::size_t bytes) override;
  void write(void* to, std::span<const std::byte> from) override;
  void read(std::span<std::byte> to, const void* from) override;
  void fill(void* to, std::size_t bytes, std::byte value) override;
  TensorMap encode(const TensorMapSpec& spec) override { return interp::encode_tensor_map(spec); }

  CompiledModule load_module(const std::string& text, const std::string& name,
                             bool line_info) override;
  Handle find_function(const Handle& module, const EntryPoint& entry) override;
  std::span<std::byte> find_variable(const Handle& module, const std::string& name) override;
  void prepare_waits(const Handle& module, const std::vector<BoundedWait>& waits) override;
  std::uint32_t static_shared_bytes(void* function) override;
  std::uint32_t local_bytes(void* /*function*/) override { return 0; }
  int resident_clusters(void* function, const LaunchConfig& config) override;

  Handle create_stream() override;
  void launch(void* stream, const Handle& function, const LaunchConfig& config, void** parameters,
              std::span<const Footprint> tensors) override;
  void copy(void* stream, void* to, const void* from, std::size_t bytes) override;
  void clear(void* stream, void* to, std::size_t bytes) override;
  void synchronize(void* stream) override;

  Handle create_event() override;
  void record(void* stream, const Handle& event) override;
  void wait(void* stream, const Handle& event) override;
  bool is_done(void* event) override;
  void synchronize_event(void* event) override;
  double milliseconds_between(void* start, void* end) override;

  Handle capture(void* stream, const std::function<void()>& work) override;
  bool is_capturing(void* stream) override;
  void launch_graph(void* stream, const Handle& graph) override;

  /// Closing this stream does not wait for it.
  Handle create_stream(StreamKind kind);
  /// Throws if the stream is being captured.
  CpuQueue& queue_of(void* stream);
  /// Throws if the function is another device's.
  const CpuFunction& own(const std::shared_ptr<Backend>& device, const Handle& function) const;
  CpuWorker& worker() { return worker_; }

  /// `parameters` points to each parameter's bytes.
  static CpuLaunch launch_of(const Handle& function, const LaunchConfig& config,
                             const void* const* parameters);

 private:
  void transfer(void* stream, const Transfer& transfer);
  template <class Image>
  std::shared_ptr<Image> unloaded_under_lock(std::shared_ptr<Image> image);

  Target target_;
  DeviceInfo info_;
  CpuWorker worker_;
  CpuQueue default_queue_;
  Handle legacy_stream_;
  std::mutex events_mutex_;  // One thread may record an event while another waits for it.
};

}  // namespace warpsmith
