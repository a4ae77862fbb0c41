// The HIP device, over the runtime's module interface.
#include <algorithm>

#include <fmt/core.h>

#include "runtime/gpu/gpu_backend.hpp"
#include "runtime/hip/hip_context.hpp"

namespace warpsmith {
namespace {

struct HipFunction {
  Handle module;
  void* handle;
  std::uint32_t static_shared_bytes;
};

DeviceInfo describe_device(const hip::Context& context, int index,
                           const std::string& architecture) {
  const std::string target = architecture.substr(0, architecture.find(':'));
  const auto l2_bytes = static_cast<std::uint64_t>(context.attribute(hip::device_l2_cache_size));
  // HIP does not report the Infinity Cache. The GPU may also be one that the table lacks.
  const std::optional<Target> known = Target::find(target);
  return {.id = {DeviceKind::hip, index},
          .name = context.name(),
          .target = target,
          .multiprocessors = context.attribute(hip::device_multiprocessor_count),
          .max_shared_bytes =
              static_cast<std::uint32_t>(context.attribute(hip::device_max_shared_memory)),
          .cache_bytes = std::max(l2_bytes, known ? known->limits().infinity_cache_bytes : 0),
          .driver = hip::release_name(),
          .max_cluster_blocks = 1};
}

StreamCalls stream_calls(const hip::Runtime& api) {
  return {.create_stream = api.hipStreamCreateWithFlags,
          .destroy_stream = api.hipStreamDestroy,
          .wait_for_stream = api.hipStreamSynchronize,
          .stream_waits_for_event = api.hipStreamWaitEvent,
          .begin_capture = api.hipStreamBeginCapture,
          .end_capture = api.hipStreamEndCapture,
          .query_capture = api.hipStreamIsCapturing,
          .exchange_capture_mode = api.hipThreadExchangeStreamCaptureMode,
          .instantiate_graph = api.hipGraphInstantiateWithFlags,
          .launch_graph = api.hipGraphLaunch,
          .destroy_graph = api.hipGraphDestroy,
          .destroy_runnable_graph = api.hipGraphExecDestroy,
          .create_event = api.hipEventCreateWithFlags,
          .destroy_event = api.hipEventDestroy,
          .record_event = api.hipEventRecord,
          .query_event = api.hipEventQuery,
          .wait_for_event = api.hipEventSynchronize,
          .time_events = api.hipEventElapsedTime};
}

class HipBackend final : public GpuBackend<hip::Context> {
 public:
  explicit HipBackend(int index)
      : GpuBackend(index, stream_calls(hip::runtime())),
        architecture_(hip::architecture_of(api_, index)),
        info_(describe_device(context(), index, architecture_)) {}

  const DeviceInfo& info() const override { return info_; }
  std::string architecture() const override { return info_.target; }

  Handle allocate(std::size_t bytes) override {
    void* memory = nullptr;
    call_relaxed(fmt::format("allocate {} bytes", bytes), api_.hipMalloc, &memory, bytes);
    return own(memory, api_.hipFree);
  }

  void write(void* to, std::span<const std::byte> from) override {
    transfer("copy to the GPU", api_.hipMemcpyHtoDAsync, to, from.data(), from.size());
  }

  void read(std::span<std::byte> to, const void* from) override {
    transfer("copy from the GPU", api_.hipMemcpyDtoHAsync, to.data(), from, to.size());
  }

  void fill(void* to, std::size_t bytes, std::byte value) override {
    transfer("fill a buffer", api_.hipMemsetD8Async, to, static_cast<unsigned char>(value), bytes);
  }

  TensorMap encode(const TensorMapSpec& /*spec*/) override {
    throw Error(FindingKind::tensor_map,
                fmt::format("{} is an AMD GPU, which has no tensor maps; pass a pointer",
                            to_string(info_.id)));
  }

  // The runtime takes no length, so it would read past the end of anything other than an ELF file.
  // It does not promise to copy the image, so the module keeps a copy.
  CompiledModule load_module(const std::string& image, const std::string& name,
                             bool /*line_info*/) override {
    if (!image.starts_with("\177ELF")) {
      throw Error(
          Diagnostic{FindingKind::load, "its machine code is not an ELF code object", name});
    }
    const auto kept = std::make_shared<const std::string>(image);
    void* module = nullptr;
    const Current current(context());
    const RelaxedCapture relaxed = relax_capture();
    if (const hip::Result result = api_.hipModuleLoadData(&module, kept->data());
        result != hip::success) {
      throw Error(Diagnostic{
          .kind = FindingKind::load,
          .message = "the HIP runtime refused this module: " + hip::take_error(result),
          .file = name,
          .notes = {"the GPU is " + architecture_ + ", and .amdgcn_target must not contradict that",
                    "code object version 6 needs ROCm 6.3 or later"}});
    }
    return {own_module(module,
                       [unload = api_.hipModuleUnload, kept](void* loaded) { unload(loaded); })};
  }

  Handle find_function(const Handle& module, const EntryPoint& entry) override {
    void* handle = nullptr;
    call_relaxed(fmt::format("find the kernel '{}'", entry.name), api_.hipModuleGetFunction,
                 &handle, module.get(), entry.name.c_str());
    return std::make_shared<HipFunction>(HipFunction{module, handle, entry.static_shared_bytes});
  }

  // AMDGCN has no bounded waits.
  void prepare_waits(const Handle& /*module*/, const std::vector<BoundedWait>& /*waits*/) override {
  }

  std::span<std::byte> find_variable(const Handle& module, const std::string& name) override {
    void* address = nullptr;
    std::size_t bytes = 0;
    call_relaxed(fmt::format("find the variable '{}'", name), api_.hipModuleGetGlobal, &address,
                 &bytes, module.get(), name.c_str());
    return {static_cast<std::byte*>(address), bytes};
  }

  std::uint32_t static_shared_bytes(void* function) override {
    return static_cast<HipFunction*>(function)->static_shared_bytes;
  }

  std::uint32_t local_bytes(void* /*function*/) override { return 0; }

  int resident_clusters(void* function, const LaunchConfig& config) override {
    int count = 0;
    call("query a kernel's occupancy", api_.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
         &count, static_cast<HipFunction*>(function)->handle,
         static_cast<int>(config.block.volume()), std::size_t{config.shared_bytes});
    return count * info_.multiprocessors;
  }

  void launch(void* stream, const Handle& function, const LaunchConfig& config, void** parameters,
              std::span<const Footprint> /*tensors*/) override {
    call("launch a kernel", api_.hipModuleLaunchKernel,
         static_cast<HipFunction*>(function.get())->handle, config.grid.x, config.grid.y,
         config.grid.z, config.block.x, config.block.y, config.block.z, config.shared_bytes, stream,
         parameters, nullptr);
  }

  void copy(void* stream, void* to, const void* from, std::size_t bytes) override {
    call("copy on the GPU", api_.hipMemcpyDtoDAsync, to, from, bytes, stream);
  }

  void clear(void* stream, void* to, std::size_t bytes) override {
    call("clear memory on the GPU", api_.hipMemsetD8Async, to, 0, bytes, stream);
  }

 private:
  const hip::Runtime& api_ = hip::runtime();
  std::string architecture_;
  DeviceInfo info_;
};

}  // namespace

std::shared_ptr<Backend> open_hip(int index) {
  return std::make_shared<HipBackend>(index);
}

}  // namespace warpsmith
