// The calls that libcudart.so.12 and libcudart.so.13 have in common, apart from copies and fills.
// Those that they lack are in unsupported.txt.
#include <limits>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/device.hpp"
#include "sanitize/driver/entry_points.hpp"
#include "sanitize/driver/kernels/launches.hpp"
#include "sanitize/driver/kernels/modules.hpp"
#include "sanitize/driver/memory/memory.hpp"
#include "sanitize/driver/memory/pointers.hpp"
#include "sanitize/driver/streams/capture.hpp"
#include "sanitize/runtime/structures.hpp"

namespace warpsmith::sanitize::runtime {
namespace {

void get_entry_point_by_version(const char* name, void** function, unsigned version,
                                unsigned long long flags, int* status) {
  get_entry_point(name, function, static_cast<int>(version), flags, status);
}

void get_current_device(int* device) {
  get_device(device, 0);
}

void initialize_device(int device, unsigned device_flags, unsigned are_flags_valid) {
  require_device(device);
  if (are_flags_valid != 0) {
    set_primary_context_flags(device, device_flags);
  }
}

void choose_device(int* device, const void* /*wanted*/) {
  get_device(device, 0);
}

void get_device_flags(unsigned* flags) {
  constexpr unsigned maps_host_memory = 8;
  get_context_flags(flags);
  *flags |= maps_host_memory;
}

void set_device_flags(unsigned flags) {
  set_primary_context_flags(0, flags);
}

void reset_device() {
  reset_primary_context(0);
}

// Every GPU since Maxwell ignores it.
void set_bank_size(int /*size*/) {
  accept_hint();
}

void allocate_3d(PitchedPointer* result, TransferSize size) {
  store(result, PitchedPointer{nullptr, 0, size.row_bytes, size.rows});
  std::size_t rows = 0;
  refuse_unless(!__builtin_mul_overflow(size.rows, size.slices, &rows), error::out_of_memory);
  allocate_pitched(&result->base, &result->pitch, size.row_bytes, rows);
}

void describe_pointer(PointerAttributes* result, const void* pointer) {
  // The values of cudaMemoryType, for each `MemoryKind`.
  constexpr std::array types = {2, 3, 1, 1};
  use_context();
  void* address = const_cast<void*>(pointer);
  if (const std::optional<MemoryRange> range = live_memory_at(pointer)) {
    store(result, PointerAttributes{types.at(static_cast<std::size_t>(range->kind)), 0, address,
                                    range->kind == MemoryKind::device ? nullptr : address});
  } else {
    store(result, PointerAttributes{0, -2, nullptr, address});
  }
}

void get_symbol_address(void** address, const void* symbol) {
  store(address, variable_at(symbol).data());
}

void get_symbol_size(std::size_t* bytes, const void* symbol) {
  store(bytes, variable_at(symbol).size());
}

void create_blocking_stream(void** stream) {
  create_stream(stream, 0);
}

void create_timed_event(void** event) {
  create_event(event, 0);
}

Work work_of_node(const KernelNode* kernel) {
  refuse_unless(kernel != nullptr);
  return launch_work({kernel->grid, kernel->block, kernel->shared_bytes, nullptr}, kernel->function,
                     kernel->arguments, kernel->extra);
}

void add_kernel_node(void** node, void* graph, void* const* dependencies, std::size_t count,
                     const KernelNode* kernel) {
  add_node(node, graph, dependencies, count, work_of_node(kernel));
}

void replace_kernel_node(void* executable, void* node, const KernelNode* kernel) {
  replace_node(executable, node, work_of_node(kernel));
}

void describe_function(FunctionAttributes* result, const void* handle) {
  const std::shared_ptr<CudaFunction> function = function_at(handle);
  store(result, FunctionAttributes{});
  result->static_shared_bytes = function->attribute(function_attribute::static_shared_bytes);
  result->constant_bytes = function->attribute(function_attribute::constant_bytes);
  result->local_bytes = function->attribute(function_attribute::local_bytes);
  result->max_threads = function->attribute(function_attribute::max_threads);
  for (int number = function_attribute::registers; int& value : result->from_registers_on) {
    value = function->attribute(number++);
  }
  // The structure has these two in the other order.
  std::swap(result->from_registers_on[10], result->from_registers_on[11]);
}

void set_kernel_attribute(const void* kernel, int attribute, int value, int device) {
  require_device(device);
  set_function_attribute(kernel, attribute, value);
}

DriverLaunch for_driver(const RuntimeLaunch* launch) {
  refuse_unless(launch != nullptr);
  const auto shared_bytes = static_cast<unsigned>(
      std::min<std::size_t>(launch->shared_bytes, std::numeric_limits<unsigned>::max()));
  return {launch->grid,   launch->block,      shared_bytes,
          launch->stream, launch->attributes, launch->attribute_count};
}

template <auto ask>
void ask_about_launch(int* answer, const void* function, const RuntimeLaunch* launch) {
  const DriverLaunch converted = for_driver(launch);
  ask(answer, function, &converted);
}

void launch_extended(const RuntimeLaunch* launch, const void* function, void** arguments) {
  const DriverLaunch converted = for_driver(launch);
  launch_kernel(&converted, function, arguments, nullptr);
}

void launch_plainly(const void* function, Dim3 grid, Dim3 block, void** arguments,
                    std::size_t shared_bytes, void* stream) {
  const RuntimeLaunch launch = {grid, block, shared_bytes, stream};
  launch_extended(&launch, function, arguments);
}

void launch_together(const void* function, Dim3 grid, Dim3 block, void** arguments,
                     std::size_t shared_bytes, void* stream) {
  const RuntimeLaunch launch = {grid, block, shared_bytes, stream};
  launch_cooperative(for_driver(&launch), function, arguments);
}

}  // namespace

WARPSMITH_EXPORT(cudaDriverGetVersion, get_driver_version);
WARPSMITH_EXPORT_TWINS(cudaGetDriverEntryPointByVersion, ptsz, get_entry_point_by_version);
WARPSMITH_EXPORT(cudaProfilerStart, accept_hint);
WARPSMITH_EXPORT(cudaProfilerStop, accept_hint);
WARPSMITH_EXPORT(cudaLogsRegisterCallback, add_log_callback);
WARPSMITH_EXPORT(cudaLogsUnregisterCallback, remove_log_callback);

WARPSMITH_EXPORT(cudaGetDeviceCount, get_device_count);
WARPSMITH_EXPORT(cudaGetDevice, get_current_device);
WARPSMITH_EXPORT(cudaSetDevice, select_device);
WARPSMITH_EXPORT(cudaInitDevice, initialize_device);
WARPSMITH_EXPORT(cudaChooseDevice, choose_device);
WARPSMITH_EXPORT(cudaGetDeviceFlags, get_device_flags);
WARPSMITH_EXPORT(cudaSetDeviceFlags, set_device_flags);
WARPSMITH_EXPORT(cudaDeviceReset, reset_device);
WARPSMITH_EXPORT(cudaDeviceSynchronize, synchronize_device);
WARPSMITH_EXPORT(cudaDeviceGetAttribute, get_device_attribute);
WARPSMITH_EXPORT(cudaDeviceGetPCIBusId, get_bus_id);
WARPSMITH_EXPORT(cudaDeviceGetByPCIBusId, get_device_by_bus_id);
WARPSMITH_EXPORT(cudaDeviceCanAccessPeer, can_access_peer);
WARPSMITH_EXPORT(cudaDeviceGetLimit, get_limit);
WARPSMITH_EXPORT(cudaDeviceSetLimit, set_limit);
WARPSMITH_EXPORT(cudaDeviceGetCacheConfig, get_cache_preference);
WARPSMITH_EXPORT(cudaDeviceSetCacheConfig, set_cache_preference);
WARPSMITH_EXPORT(cudaDeviceSetSharedMemConfig, set_bank_size);
WARPSMITH_EXPORT(cudaCtxResetPersistingL2Cache, accept_hint);
WARPSMITH_EXPORT(cudaDeviceGetStreamPriorityRange, get_priority_range);

WARPSMITH_EXPORT(cudaMalloc, allocate_device);
WARPSMITH_EXPORT(cudaMallocPitch, allocate_pitched);
WARPSMITH_EXPORT(cudaMalloc3D, allocate_3d);
WARPSMITH_EXPORT(cudaMallocManaged, allocate_managed);
WARPSMITH_EXPORT(cudaMallocHost, allocate_plain_pinned);
WARPSMITH_EXPORT(cudaHostAlloc, allocate_pinned);
WARPSMITH_EXPORT(cudaHostRegister, register_host_memory);
WARPSMITH_EXPORT(cudaFree, free_device);
WARPSMITH_EXPORT(cudaFreeHost, free_pinned);
WARPSMITH_EXPORT(cudaHostUnregister, unregister_host_memory);
WARPSMITH_EXPORT_TWINS(cudaMallocAsync, ptsz, allocate_in_stream);
WARPSMITH_EXPORT_TWINS(cudaMallocFromPoolAsync, ptsz, allocate_from_pool);
WARPSMITH_EXPORT_TWINS(cudaFreeAsync, ptsz, free_in_stream);
WARPSMITH_EXPORT(cudaDeviceGetDefaultMemPool, get_default_pool);
WARPSMITH_EXPORT(cudaDeviceGetMemPool, get_default_pool);
WARPSMITH_EXPORT(cudaMemPoolGetAttribute, get_pool_attribute);
WARPSMITH_EXPORT(cudaMemPoolSetAttribute, set_pool_attribute);
WARPSMITH_EXPORT(cudaMemPoolTrimTo, trim_pool);
WARPSMITH_EXPORT(cudaMemGetInfo, get_memory_info);
WARPSMITH_EXPORT(cudaHostGetDevicePointer, get_mapped_pointer);
WARPSMITH_EXPORT(cudaHostGetFlags, get_host_flags);
WARPSMITH_EXPORT(cudaPointerGetAttributes, describe_pointer);
WARPSMITH_EXPORT_TWINS(cudaStreamAttachMemAsync, ptsz, attach_to_stream);
WARPSMITH_EXPORT(cudaGetSymbolAddress, get_symbol_address);
WARPSMITH_EXPORT(cudaGetSymbolSize, get_symbol_size);

WARPSMITH_EXPORT(cudaStreamCreate, create_blocking_stream);
WARPSMITH_EXPORT(cudaStreamCreateWithFlags, create_stream);
WARPSMITH_EXPORT(cudaStreamCreateWithPriority, create_stream_with_priority);
WARPSMITH_EXPORT(cudaStreamDestroy, destroy_stream);
WARPSMITH_EXPORT_TWINS(cudaStreamGetPriority, ptsz, get_stream_priority);
WARPSMITH_EXPORT_TWINS(cudaStreamGetFlags, ptsz, get_stream_flags);
WARPSMITH_EXPORT_TWINS(cudaStreamGetId, ptsz, get_stream_id);
WARPSMITH_EXPORT_TWINS(cudaStreamGetDevice, ptsz, get_stream_device);
WARPSMITH_EXPORT_TWINS(cudaStreamGetAttribute, ptsz, get_stream_attribute);
WARPSMITH_EXPORT_TWINS(cudaStreamSetAttribute, ptsz, set_stream_attribute);
WARPSMITH_EXPORT_TWINS(cudaStreamSynchronize, ptsz, synchronize_stream);
WARPSMITH_EXPORT_TWINS(cudaStreamQuery, ptsz, query_stream);
WARPSMITH_EXPORT_TWINS(cudaStreamWaitEvent, ptsz, wait_for_event);
WARPSMITH_EXPORT_TWINS(cudaStreamAddCallback, ptsz, add_callback);
WARPSMITH_EXPORT_TWINS(cudaLaunchHostFunc, ptsz, launch_host_function);
WARPSMITH_EXPORT(cudaEventCreate, create_timed_event);
WARPSMITH_EXPORT(cudaEventCreateWithFlags, create_event);
WARPSMITH_EXPORT(cudaEventDestroy, destroy_event);
WARPSMITH_EXPORT_TWINS(cudaEventRecord, ptsz, record_event);
WARPSMITH_EXPORT_TWINS(cudaEventRecordWithFlags, ptsz, record_event_with_flags);
WARPSMITH_EXPORT(cudaEventSynchronize, synchronize_event);
WARPSMITH_EXPORT(cudaEventQuery, query_event);
WARPSMITH_EXPORT(cudaEventElapsedTime, get_elapsed_time);

WARPSMITH_EXPORT_TWINS(cudaStreamBeginCapture, ptsz, begin_capture);
WARPSMITH_EXPORT_TWINS(cudaStreamEndCapture, ptsz, end_capture);
WARPSMITH_EXPORT_TWINS(cudaStreamIsCapturing, ptsz, get_capture_status);
WARPSMITH_EXPORT(cudaThreadExchangeStreamCaptureMode, exchange_capture_mode);
WARPSMITH_EXPORT(cudaGraphCreate, create_graph);
WARPSMITH_EXPORT(cudaGraphClone, clone_graph);
WARPSMITH_EXPORT(cudaGraphDestroy, destroy_graph);
WARPSMITH_EXPORT(cudaGraphGetNodes, get_graph_nodes);
WARPSMITH_EXPORT(cudaGraphAddEmptyNode, add_empty_node);
WARPSMITH_EXPORT(cudaGraphAddHostNode, add_host_node);
WARPSMITH_EXPORT(cudaGraphAddKernelNode, add_kernel_node);
WARPSMITH_EXPORT(cudaGraphInstantiate, instantiate_graph);
WARPSMITH_EXPORT(cudaGraphInstantiateWithFlags, instantiate_graph);
WARPSMITH_EXPORT(cudaGraphExecUpdate, update_executable);
WARPSMITH_EXPORT(cudaGraphExecKernelNodeSetParams, replace_kernel_node);
WARPSMITH_EXPORT_TWINS(cudaGraphUpload, ptsz, upload_executable);
WARPSMITH_EXPORT_TWINS(cudaGraphLaunch, ptsz, launch_executable);
WARPSMITH_EXPORT(cudaGraphExecDestroy, destroy_executable);

WARPSMITH_EXPORT(cudaLibraryLoadData, load_library);
WARPSMITH_EXPORT(cudaLibraryLoadFromFile, load_library_file);
WARPSMITH_EXPORT(cudaLibraryUnload, unload_module);
WARPSMITH_EXPORT(cudaLibraryGetKernel, get_module_function);
WARPSMITH_EXPORT(cudaLibraryGetGlobal, get_module_variable);
WARPSMITH_EXPORT(cudaLibraryGetManaged, get_module_variable);

WARPSMITH_EXPORT(cudaGetKernel, get_loaded_function);
WARPSMITH_EXPORT(cudaGetFuncBySymbol, get_loaded_function);
WARPSMITH_EXPORT(cudaFuncGetAttributes, describe_function);
WARPSMITH_EXPORT(cudaFuncSetAttribute, set_function_attribute);
WARPSMITH_EXPORT(cudaKernelSetAttributeForDevice, set_kernel_attribute);
WARPSMITH_EXPORT(cudaFuncSetCacheConfig, set_function_cache_preference);
WARPSMITH_EXPORT(cudaFuncSetSharedMemConfig, set_function_cache_preference);
WARPSMITH_EXPORT(cudaFuncGetName, get_function_name);
WARPSMITH_EXPORT(cudaFuncGetParamInfo, get_parameter_info);
WARPSMITH_EXPORT(cudaOccupancyMaxActiveBlocksPerMultiprocessor, get_resident_blocks);
WARPSMITH_EXPORT(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                 get_resident_blocks_with_flags);
WARPSMITH_EXPORT(cudaOccupancyAvailableDynamicSMemPerBlock, get_available_shared_bytes);
WARPSMITH_EXPORT(cudaOccupancyMaxActiveClusters, ask_about_launch<get_resident_clusters>);
WARPSMITH_EXPORT(cudaOccupancyMaxPotentialClusterSize, ask_about_launch<get_largest_cluster>);
WARPSMITH_EXPORT_TWINS(cudaLaunchKernel, ptsz, launch_plainly);
WARPSMITH_EXPORT_TWINS(cudaLaunchKernelExC, ptsz, launch_extended);
WARPSMITH_EXPORT_TWINS(cudaLaunchCooperativeKernel, ptsz, launch_together);

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc's code for a launch calls these.
WARPSMITH_EXPORT(__cudaGetKernel, get_same_function);
WARPSMITH_EXPORT_TWINS(__cudaLaunchKernel, ptsz, launch_plainly);
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace warpsmith::sanitize::runtime
