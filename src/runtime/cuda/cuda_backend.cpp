// The CUDA device, over the Driver API.
#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "runtime/cuda/cuda_context.hpp"
#include "runtime/cuda/cuda_load_failure.hpp"
#include "runtime/cuda/cuda_target.hpp"
#include "runtime/cuda/wait_reports.hpp"
#include "runtime/gpu/gpu_backend.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

cuda::Pointer device_pointer(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

struct CudaModule {
  void* handle = nullptr;
  std::optional<cuda::WaitReports> wait_reports;
};

CudaModule& module_of(const Handle& module) {
  return *static_cast<CudaModule*>(module.get());
}

struct CudaFunction {
  Handle module;
  void* handle = nullptr;
};

void* native_of(void* function) {
  return static_cast<CudaFunction*>(function)->handle;
}

// A launch in the driver's form. It points into itself, so it cannot move.
class NativeLaunch {
 public:
  NativeLaunch(const LaunchConfig& config, void* stream)
      : config_{{config.grid.x, config.grid.y, config.grid.z},
                {config.block.x, config.block.y, config.block.z},
                config.shared_bytes,
                stream,
                attributes_.data(),
                0} {
    if (config.cluster.volume() > 1) {
      add({cuda::launch_cluster_dimension, {config.cluster.x, config.cluster.y, config.cluster.z}});
    }
    if (config.dependent) {
      add({cuda::launch_programmatic_serialization, {1}});
    }
    if (config.cooperative) {
      add({cuda::launch_cooperative, {1}});
    }
  }
  NativeLaunch(const NativeLaunch&) = delete;
  NativeLaunch& operator=(const NativeLaunch&) = delete;

  const cuda::LaunchConfig* get() const { return &config_; }

 private:
  void add(const cuda::LaunchAttribute& attribute) {
    attributes_.at(config_.attribute_count++) = attribute;
  }

  std::array<cuda::LaunchAttribute, 3> attributes_;  // Only those that are added are set.
  cuda::LaunchConfig config_;
};

int sm_of(const cuda::Context& context) {
  return 10 * context.attribute(cuda::device_compute_capability_major) +
         context.attribute(cuda::device_compute_capability_minor);
}

// On Blackwell, drivers up to CUDA 13.3 set bit 85 of a tensor map even if the tensor is too small
// for it, and a copy may then fault. The release notes of driver 595 say to clear the bit.
bool has_small_map_fault(int sm) {
  return sm >= 100 && cuda::driver_version() <= 13030;
}

void clear_bit_85_if_small(TensorMap& map, const TensorMapSpec& spec) {
  constexpr std::uint64_t small_bytes = 128 << 10;
  auto span =
      static_cast<std::uint64_t>(spec.global_bytes(static_cast<std::int64_t>(spec.dims[0])));
  for (std::size_t i = 1; std::cmp_less(i, spec.rank); ++i) {
    span += std::min(spec.dims[i] - 1, small_bytes) * spec.strides[i - 1];
  }
  if (span < small_bytes) {
    map.bytes[85 / 8] &= ~(std::byte{1} << 85 % 8);
  }
}

DeviceInfo describe_device(const cuda::Context& context, int index, int sm) {
  return {.id = {DeviceKind::cuda, index},
          .name = context.name(),
          .target = cuda::target_for(sm),
          .multiprocessors = context.attribute(cuda::device_multiprocessor_count),
          .max_shared_bytes =
              static_cast<std::uint32_t>(context.attribute(cuda::device_max_shared_memory_optin)),
          .cache_bytes = static_cast<std::uint64_t>(context.attribute(cuda::device_l2_cache_size)),
          .driver = cuda::release_name(cuda::driver_version())};
}

StreamCalls stream_calls(const cuda::Driver& api) {
  return {.create_stream = api.cuStreamCreate,
          .destroy_stream = api.cuStreamDestroy_v2,
          .wait_for_stream = api.cuStreamSynchronize,
          .stream_waits_for_event = api.cuStreamWaitEvent,
          .begin_capture = api.cuStreamBeginCapture_v2,
          .end_capture = api.cuStreamEndCapture,
          .query_capture = api.cuStreamIsCapturing,
          .exchange_capture_mode = api.cuThreadExchangeStreamCaptureMode,
          .instantiate_graph = api.cuGraphInstantiateWithFlags,
          .launch_graph = api.cuGraphLaunch,
          .destroy_graph = api.cuGraphDestroy,
          .destroy_runnable_graph = api.cuGraphExecDestroy,
          .create_event = api.cuEventCreate,
          .destroy_event = api.cuEventDestroy_v2,
          .record_event = api.cuEventRecord,
          .query_event = api.cuEventQuery,
          .wait_for_event = api.cuEventSynchronize,
          .time_events = api.cuEventElapsedTime};
}

class CudaBackend final : public GpuBackend<cuda::Context> {
 public:
  explicit CudaBackend(int index)
      : GpuBackend(index, stream_calls(cuda::driver())),
        sm_(sm_of(context())),
        has_small_map_fault_(has_small_map_fault(sm_)),
        info_(describe_device(context(), index, sm_)) {}

  const DeviceInfo& info() const override { return info_; }
  std::string architecture() const override { return cuda::architecture_of(sm_); }

  Handle allocate(std::size_t bytes) override {
    cuda::Pointer pointer = 0;
    call_relaxed(fmt::format("allocate {} bytes", bytes), api_.cuMemAlloc_v2, &pointer, bytes);
    return own(std::bit_cast<void*>(pointer),
               [free = api_.cuMemFree_v2](void* memory) { free(device_pointer(memory)); });
  }

  void write(void* to, std::span<const std::byte> from) override {
    transfer("copy to the GPU", api_.cuMemcpyHtoDAsync_v2, device_pointer(to), from.data(),
             from.size());
  }

  void read(std::span<std::byte> to, const void* from) override {
    transfer("copy from the GPU", api_.cuMemcpyDtoHAsync_v2, to.data(), device_pointer(from),
             to.size());
  }

  void fill(void* to, std::size_t bytes, std::byte value) override {
    transfer("fill a buffer", api_.cuMemsetD8Async, device_pointer(to),
             static_cast<unsigned char>(value), bytes);
  }

  TensorMap encode(const TensorMapSpec& spec) override {
    constexpr std::array<std::uint32_t, TensorMapSpec::max_rank> element_strides = {1, 1, 1, 1, 1};
    constexpr int no_interleave = 0;
    constexpr int no_l2_promotion = 0;
    alignas(128) TensorMap map = {};  // CUDA 13 requires 128 bytes, and CUDA 12 only 64.
    call("encode a tensor map", api_.cuTensorMapEncodeTiled, &map, cuda::tensor_map_type(spec),
         static_cast<std::uint32_t>(spec.rank), spec.base, spec.dims.data(), spec.strides.data(),
         spec.box.data(), element_strides.data(), no_interleave, cuda::tensor_map_swizzle(spec),
         no_l2_promotion, spec.fill == OutOfBoundsFill::nan ? 1 : 0);
    if (has_small_map_fault_) {
      clear_bit_85_if_small(map, spec);
    }
    return map;
  }

  CompiledModule load_module(const std::string& image, const std::string& name,
                             bool line_info) override {
    constexpr std::size_t log_bytes = 1 << 18;
    std::string errors(log_bytes + 1, '\0');
    std::string log(log_bytes + 1, '\0');
    const auto number = [](std::size_t value) {
      return std::bit_cast<void*>(value);
    };
    std::array options = {cuda::jit_error_log,     cuda::jit_error_log_size, cuda::jit_info_log,
                          cuda::jit_info_log_size, cuda::jit_verbose,        cuda::jit_line_info};
    std::array<void*, options.size()> values = {errors.data(), number(log_bytes),
                                                log.data(),    number(log_bytes),
                                                number(1),     number(line_info ? 1 : 0)};
    // The driver rejects a byte order mark as a stray character.
    const std::size_t start = image.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    const auto module = std::make_shared<CudaModule>();
    const Current current(context());
    const RelaxedCapture relaxed = relax_capture();
    const cuda::Result result = api_.cuModuleLoadDataEx(
        &module->handle, image.c_str() + start, options.size(), options.data(), values.data());
    if (result != cuda::success) {
      cuda::WaitReports::throw_if_any();
      throw Error(cuda::load_failure(result, image, name, errors.substr(0, errors.find('\0'))));
    }
    // The deleter holds the wait reports, which a kernel may write until its module is unloaded.
    const auto unload = [unload = api_.cuModuleUnload, module](void* /*same*/) {
      unload(module->handle);
    };
    return {own_module(module.get(), unload), log.substr(0, log.find('\0'))};
  }

  // A kernel must opt in to more than 48 KiB of shared memory. The limit belongs to the CUfunction,
  // which other handles share, so every handle requests the maximum.
  Handle find_function(const Handle& module, const EntryPoint& entry) override {
    const auto function = std::make_shared<CudaFunction>(CudaFunction{module});
    // With lazy loading, the driver may load the module only now.
    call_relaxed(fmt::format("find the kernel '{}'", entry.name), api_.cuModuleGetFunction,
                 &function->handle, module_of(module).handle, entry.name.c_str());
    call_relaxed("reserve shared memory", api_.cuFuncSetAttribute, function->handle,
                 cuda::function_max_dynamic_shared_bytes,
                 static_cast<int>(info_.max_shared_bytes - static_shared_bytes(function.get())));
    return function;
  }

  std::span<std::byte> find_variable(const Handle& module, const std::string& name) override {
    cuda::Pointer address = 0;
    std::size_t bytes = 0;
    call_relaxed(fmt::format("find the variable '{}'", name), api_.cuModuleGetGlobal_v2, &address,
                 &bytes, module_of(module).handle, name.c_str());
    return {std::bit_cast<std::byte*>(address), bytes};
  }

  // With unified addressing, a kernel reaches mapped host memory at the host's own address.
  void prepare_waits(const Handle& module, const std::vector<BoundedWait>& waits) override {
    void* memory = nullptr;
    call_relaxed("allocate the reports of bounded waits", api_.cuMemHostAlloc, &memory,
                 cuda::WaitReports::bytes_for(waits), cuda::host_memory_mapped);
    const cuda::WaitReports& reports = module_of(module).wait_reports.emplace(
        context().id(), waits, own(memory, api_.cuMemFreeHost));
    for (std::size_t i = 0; i < waits.size(); ++i) {
      const cuda::Pointer address = device_pointer(reports.report_of(i));
      write(find_variable(module, waits[i].variable).data(), std::as_bytes(std::span(&address, 1)));
    }
  }

  std::uint32_t static_shared_bytes(void* function) override {
    return attribute_of(function, cuda::function_static_shared_bytes);
  }

  std::uint32_t local_bytes(void* function) override {
    return attribute_of(function, cuda::function_local_bytes);
  }

  int resident_clusters(void* function, const LaunchConfig& config) override {
    void* handle = native_of(function);
    int count = 0;
    if (config.cluster.volume() == 1) {
      call("query a kernel's occupancy", api_.cuOccupancyMaxActiveBlocksPerMultiprocessor, &count,
           handle, static_cast<int>(config.block.volume()), std::size_t{config.shared_bytes});
      return count * info_.multiprocessors;
    }
    // Fewer than multiprocessors / size clusters may fit, because each must be within one GPC.
    const NativeLaunch one_cluster(
        {config.cluster, config.block, config.cluster, config.shared_bytes}, nullptr);
    call("query a kernel's occupancy", api_.cuOccupancyMaxActiveClusters, &count, handle,
         one_cluster.get());
    return count;
  }

  void launch(void* stream, const Handle& function, const LaunchConfig& config, void** parameters,
              std::span<const Footprint> /*tensors*/) override {
    const NativeLaunch native(config, stream);
    call("launch a kernel", api_.cuLaunchKernelEx, native.get(), native_of(function.get()),
         parameters, nullptr);
  }

  void copy(void* stream, void* to, const void* from, std::size_t bytes) override {
    call("copy on the GPU", api_.cuMemcpyDtoDAsync_v2, device_pointer(to), device_pointer(from),
         bytes, stream);
  }

  void clear(void* stream, void* to, std::size_t bytes) override {
    call("clear memory on the GPU", api_.cuMemsetD8Async, device_pointer(to), 0, bytes, stream);
  }

 private:
  std::uint32_t attribute_of(void* function, int attribute) const {
    int value = 0;
    call("query a kernel", api_.cuFuncGetAttribute, &value, attribute, native_of(function));
    return static_cast<std::uint32_t>(value);
  }

  const cuda::Driver& api_ = cuda::driver();
  int sm_;
  bool has_small_map_fault_;
  DeviceInfo info_;
};

}  // namespace

std::shared_ptr<Backend> open_cuda(int index) {
  return std::make_shared<CudaBackend>(index);
}

}  // namespace warpsmith
