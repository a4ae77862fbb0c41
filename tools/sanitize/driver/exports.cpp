// The calls of libcuda.so.1. Those that it lacks are in unsupported.txt.
#include <array>
#include <cstring>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/device.hpp"
#include "sanitize/driver/entry_points.hpp"
#include "sanitize/driver/kernels/images.hpp"
#include "sanitize/driver/kernels/launches.hpp"
#include "sanitize/driver/kernels/modules.hpp"
#include "sanitize/driver/memory/memory.hpp"
#include "sanitize/driver/memory/pointers.hpp"
#include "sanitize/driver/memory/transfers.hpp"
#include "sanitize/driver/streams/capture.hpp"
#include "sanitize/driver/structures.hpp"

namespace warpsmith::sanitize::driver {
namespace {

constexpr Api this_api = Api::driver;

void get_entry_point_v1(const char* name, void** function, int version, std::uint64_t flags) {
  get_entry_point(name, function, version, flags, nullptr);
  refuse_unless(*function != nullptr, error::not_found);
}

void get_compute_capability(int* major, int* minor, int device) {
  get_device_attribute(major, 75, device);
  get_device_attribute(minor, 76, device);
}

void create_context_v3(void** context, const void* /*affinities*/, int count, unsigned flags,
                       int device) {
  if (count != 0) {
    fail_unsupported("a context on a part of the device");
  }
  create_context(context, flags, device);
}

void create_context_v4(void** context, const ContextOptions* options, unsigned flags, int device) {
  const ContextOptions given = options != nullptr ? *options : ContextOptions{};
  if (given.graphics != nullptr) {
    fail_unsupported("a context that is shared with a graphics API");
  }
  create_context_v3(context, given.affinities, given.affinity_count, flags, device);
}

// All contexts are on one device, so it does not matter which one these two name.
void get_device_of_context(int* device, void* /*context*/) {
  get_device(device, 0);
}

void synchronize_context(void* /*context*/) {
  synchronize_device();
}

void get_context_version(void* /*context*/, unsigned* version) {
  store(version, 3020);
}

void get_stream_context(void* stream, void** context) {
  stream_at(stream);
  get_current_context(context);
}

void get_loading_mode(int* mode) {
  constexpr int lazy = 2;
  store(mode, lazy);
}

void allocate_pitched_elements(void** pointer, std::size_t* pitch, std::size_t row_bytes,
                               std::size_t rows, unsigned element_bytes) {
  refuse_unless(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
  allocate_pitched(pointer, pitch, row_bytes, rows);
}

template <CopyDirection direction>
Copy copy_1d(void* to, const void* from, std::size_t bytes) {
  return {{to}, {from}, {bytes}, direction};
}

template <class Side>
const void* base_of(const Side& side) {
  if (side.memory_type == array_memory) {
    fail_unsupported("CUDA arrays");
  }
  refuse_unless(side.memory_type >= host_memory && side.memory_type <= unified_memory);
  return side.memory_type == host_memory ? side.host : side.device;
}

int direction_between(int from, int to) {
  return (from == device_memory ? device_to_host : 0) | (to == device_memory ? host_to_device : 0);
}

Copy copy_2d(const Copy2d* copy) {
  refuse_unless(copy != nullptr);
  const TransferSize size = {copy->row_bytes, copy->rows};
  const auto part = [&](const Copy2d::Side& side) {
    return part_of({base_of(side), side.pitch, 0, side.x_bytes, side.y}, size);
  };
  return {part(copy->to), part(copy->from), size,
          direction_between(copy->from.memory_type, copy->to.memory_type)};
}

Copy copy_3d(const Copy3d* copy) {
  refuse_unless(copy != nullptr);
  const auto part = [&](const Copy3d::Side& side) {
    return part_of({base_of(side), side.pitch, side.rows, side.x_bytes, side.y, side.z},
                   copy->size);
  };
  return {part(copy->to), part(copy->from), copy->size,
          direction_between(copy->from.memory_type, copy->to.memory_type)};
}

template <class T>
Fill fill_2d(void* to, std::size_t pitch, T value, std::size_t columns, std::size_t rows) {
  return fill_of({to, pitch, value, sizeof(T), columns, rows});
}

template <class T>
Fill fill_1d(void* to, T value, std::size_t count) {
  return fill_2d(to, 0, value, count, 1);
}

void launch_plainly(const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                    unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                    void* stream, void** arguments, void** extra) {
  const DriverLaunch launch = {
      {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream};
  launch_kernel(&launch, function, arguments, extra);
}

void launch_together(const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                     unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                     void* stream, void** arguments) {
  launch_cooperative({{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream},
                     function, arguments);
}

void get_kernel_attribute(int* value, int attribute, const void* kernel, int device) {
  require_device(device);
  get_function_attribute(value, attribute, kernel);
}

void set_kernel_attribute(int attribute, int value, const void* kernel, int device) {
  require_device(device);
  set_function_attribute(kernel, attribute, value);
}

}  // namespace

WARPSMITH_EXPORT(cuInit, initialize);
WARPSMITH_EXPORT(cuDriverGetVersion, get_driver_version);
WARPSMITH_EXPORT(cuGetErrorName, get_error_name);
WARPSMITH_EXPORT(cuGetErrorString, get_error_text);
WARPSMITH_EXPORT(cuGetProcAddress, get_entry_point_v1);
WARPSMITH_EXPORT(cuGetProcAddress_v2, get_entry_point);
WARPSMITH_EXPORT(cuGetExportTable, get_export_table);
WARPSMITH_EXPORT(cuProfilerStart, accept_hint);
WARPSMITH_EXPORT(cuProfilerStop, accept_hint);
WARPSMITH_EXPORT(cuLogsRegisterCallback, add_log_callback);
WARPSMITH_EXPORT(cuLogsUnregisterCallback, remove_log_callback);

WARPSMITH_EXPORT(cuDeviceGet, get_device);
WARPSMITH_EXPORT(cuDeviceGetCount, get_device_count);
WARPSMITH_EXPORT(cuDeviceGetName, get_device_name);
WARPSMITH_EXPORT(cuDeviceGetUuid, get_device_uuid);
WARPSMITH_EXPORT(cuDeviceGetUuid_v2, get_device_uuid);
WARPSMITH_EXPORT(cuDeviceGetAttribute, get_device_attribute);
WARPSMITH_EXPORT(cuDeviceComputeCapability, get_compute_capability);
WARPSMITH_EXPORT(cuDeviceTotalMem_v2, get_total_memory);
WARPSMITH_EXPORT(cuDeviceGetPCIBusId, get_bus_id);
WARPSMITH_EXPORT(cuDeviceGetByPCIBusId, get_device_by_bus_id);
WARPSMITH_EXPORT(cuDeviceCanAccessPeer, can_access_peer);

WARPSMITH_EXPORT(cuDevicePrimaryCtxRetain, retain_primary_context);
WARPSMITH_EXPORT(cuDevicePrimaryCtxRelease, release_primary_context);
WARPSMITH_EXPORT(cuDevicePrimaryCtxRelease_v2, release_primary_context);
WARPSMITH_EXPORT(cuDevicePrimaryCtxReset_v2, reset_primary_context);
WARPSMITH_EXPORT(cuDevicePrimaryCtxGetState, get_primary_context_state);
WARPSMITH_EXPORT(cuDevicePrimaryCtxSetFlags_v2, set_primary_context_flags);
WARPSMITH_EXPORT(cuCtxCreate_v2, create_context);
WARPSMITH_EXPORT(cuCtxCreate_v3, create_context_v3);
WARPSMITH_EXPORT(cuCtxCreate_v4, create_context_v4);
WARPSMITH_EXPORT(cuCtxDestroy_v2, destroy_context);
WARPSMITH_EXPORT(cuCtxGetCurrent, get_current_context);
WARPSMITH_EXPORT(cuCtxSetCurrent, set_current_context);
WARPSMITH_EXPORT(cuCtxPushCurrent_v2, push_context);
WARPSMITH_EXPORT(cuCtxPopCurrent_v2, pop_context);
WARPSMITH_EXPORT(cuCtxGetDevice, get_context_device);
WARPSMITH_EXPORT(cuCtxGetDevice_v2, get_device_of_context);
WARPSMITH_EXPORT(cuCtxGetFlags, get_context_flags);
WARPSMITH_EXPORT(cuCtxGetApiVersion, get_context_version);
WARPSMITH_EXPORT(cuCtxGetLimit, get_limit);
WARPSMITH_EXPORT(cuCtxSetLimit, set_limit);
WARPSMITH_EXPORT(cuCtxGetCacheConfig, get_cache_preference);
WARPSMITH_EXPORT(cuCtxSetCacheConfig, set_cache_preference);
WARPSMITH_EXPORT(cuCtxResetPersistingL2Cache, accept_hint);
WARPSMITH_EXPORT(cuCtxGetStreamPriorityRange, get_priority_range);
WARPSMITH_EXPORT(cuCtxSynchronize, synchronize_device);
WARPSMITH_EXPORT(cuCtxSynchronize_v2, synchronize_context);

WARPSMITH_EXPORT(cuMemAlloc_v2, allocate_device);
WARPSMITH_EXPORT(cuMemAllocPitch_v2, allocate_pitched_elements);
WARPSMITH_EXPORT(cuMemAllocManaged, allocate_managed);
WARPSMITH_EXPORT(cuMemAllocHost_v2, allocate_plain_pinned);
WARPSMITH_EXPORT(cuMemHostAlloc, allocate_pinned);
WARPSMITH_EXPORT(cuMemHostRegister_v2, register_host_memory);
WARPSMITH_EXPORT(cuMemFree_v2, free_device);
WARPSMITH_EXPORT(cuMemFreeHost, free_pinned);
WARPSMITH_EXPORT(cuMemHostUnregister, unregister_host_memory);
WARPSMITH_EXPORT_TWINS(cuMemAllocAsync, ptsz, allocate_in_stream);
WARPSMITH_EXPORT_TWINS(cuMemAllocFromPoolAsync, ptsz, allocate_from_pool);
WARPSMITH_EXPORT_TWINS(cuMemFreeAsync, ptsz, free_in_stream);
WARPSMITH_EXPORT(cuDeviceGetDefaultMemPool, get_default_pool);
WARPSMITH_EXPORT(cuDeviceGetMemPool, get_default_pool);
WARPSMITH_EXPORT(cuMemPoolGetAttribute, get_pool_attribute);
WARPSMITH_EXPORT(cuMemPoolSetAttribute, set_pool_attribute);
WARPSMITH_EXPORT(cuMemPoolTrimTo, trim_pool);
WARPSMITH_EXPORT(cuMemGetInfo_v2, get_memory_info);
WARPSMITH_EXPORT(cuMemGetAddressRange_v2, get_address_range);
WARPSMITH_EXPORT(cuMemHostGetDevicePointer_v2, get_mapped_pointer);
WARPSMITH_EXPORT(cuMemHostGetFlags, get_host_flags);
WARPSMITH_EXPORT(cuPointerGetAttribute, get_pointer_attribute);
WARPSMITH_EXPORT(cuPointerGetAttributes, get_pointer_attributes);
WARPSMITH_EXPORT_TWINS(cuMemPrefetchAsync, ptsz, prefetch);
WARPSMITH_EXPORT_TWINS(cuMemPrefetchAsync_v2, ptsz, prefetch_to);
WARPSMITH_EXPORT(cuMemAdvise, advise);
WARPSMITH_EXPORT(cuMemAdvise_v2, advise_for);
WARPSMITH_EXPORT_TWINS(cuStreamAttachMemAsync, ptsz, attach_to_stream);

WARPSMITH_EXPORT_TWINS(cuMemcpy, ptds, Transfer<copy_1d<inferred>>::now);
WARPSMITH_EXPORT_TWINS(cuMemcpyAsync, ptsz, Transfer<copy_1d<inferred>>::async);
WARPSMITH_EXPORT_TWINS(cuMemcpyHtoD_v2, ptds, Transfer<copy_1d<host_to_device>>::now);
WARPSMITH_EXPORT_TWINS(cuMemcpyHtoDAsync_v2, ptsz, Transfer<copy_1d<host_to_device>>::async);
WARPSMITH_EXPORT_TWINS(cuMemcpyDtoH_v2, ptds, Transfer<copy_1d<device_to_host>>::now);
WARPSMITH_EXPORT_TWINS(cuMemcpyDtoHAsync_v2, ptsz, Transfer<copy_1d<device_to_host>>::async);
WARPSMITH_EXPORT_TWINS(cuMemcpyDtoD_v2, ptds, Transfer<copy_1d<device_to_device>>::now);
WARPSMITH_EXPORT_TWINS(cuMemcpyDtoDAsync_v2, ptsz, Transfer<copy_1d<device_to_device>>::async);
WARPSMITH_EXPORT_TWINS(cuMemcpy2D_v2, ptds, Transfer<copy_2d>::now);
WARPSMITH_EXPORT_TWINS(cuMemcpy2DAsync_v2, ptsz, Transfer<copy_2d>::async);
WARPSMITH_EXPORT_TWINS(cuMemcpy3D_v2, ptds, Transfer<copy_3d>::now);
WARPSMITH_EXPORT_TWINS(cuMemcpy3DAsync_v2, ptsz, Transfer<copy_3d>::async);
WARPSMITH_EXPORT_TWINS(cuMemcpy2DUnaligned_v2, ptds, Transfer<copy_2d>::now);
WARPSMITH_EXPORT_TWINS(cuMemsetD8_v2, ptds, Transfer<fill_1d<std::uint8_t>>::now);
WARPSMITH_EXPORT_TWINS(cuMemsetD8Async, ptsz, Transfer<fill_1d<std::uint8_t>>::async);
WARPSMITH_EXPORT_TWINS(cuMemsetD16_v2, ptds, Transfer<fill_1d<std::uint16_t>>::now);
WARPSMITH_EXPORT_TWINS(cuMemsetD16Async, ptsz, Transfer<fill_1d<std::uint16_t>>::async);
WARPSMITH_EXPORT_TWINS(cuMemsetD32_v2, ptds, Transfer<fill_1d<std::uint32_t>>::now);
WARPSMITH_EXPORT_TWINS(cuMemsetD32Async, ptsz, Transfer<fill_1d<std::uint32_t>>::async);
WARPSMITH_EXPORT_TWINS(cuMemsetD2D8_v2, ptds, Transfer<fill_2d<std::uint8_t>>::now);
WARPSMITH_EXPORT_TWINS(cuMemsetD2D8Async, ptsz, Transfer<fill_2d<std::uint8_t>>::async);
WARPSMITH_EXPORT_TWINS(cuMemsetD2D16_v2, ptds, Transfer<fill_2d<std::uint16_t>>::now);
WARPSMITH_EXPORT_TWINS(cuMemsetD2D16Async, ptsz, Transfer<fill_2d<std::uint16_t>>::async);
WARPSMITH_EXPORT_TWINS(cuMemsetD2D32_v2, ptds, Transfer<fill_2d<std::uint32_t>>::now);
WARPSMITH_EXPORT_TWINS(cuMemsetD2D32Async, ptsz, Transfer<fill_2d<std::uint32_t>>::async);

WARPSMITH_EXPORT(cuStreamCreate, create_stream);
WARPSMITH_EXPORT(cuStreamCreateWithPriority, create_stream_with_priority);
WARPSMITH_EXPORT(cuStreamDestroy_v2, destroy_stream);
WARPSMITH_EXPORT_TWINS(cuStreamGetPriority, ptsz, get_stream_priority);
WARPSMITH_EXPORT_TWINS(cuStreamGetFlags, ptsz, get_stream_flags);
WARPSMITH_EXPORT_TWINS(cuStreamGetId, ptsz, get_stream_id);
WARPSMITH_EXPORT_TWINS(cuStreamGetDevice, ptsz, get_stream_device);
WARPSMITH_EXPORT_TWINS(cuStreamGetCtx, ptsz, get_stream_context);
WARPSMITH_EXPORT_TWINS(cuStreamGetAttribute, ptsz, get_stream_attribute);
WARPSMITH_EXPORT_TWINS(cuStreamSetAttribute, ptsz, set_stream_attribute);
WARPSMITH_EXPORT_TWINS(cuStreamSynchronize, ptsz, synchronize_stream);
WARPSMITH_EXPORT_TWINS(cuStreamQuery, ptsz, query_stream);
WARPSMITH_EXPORT_TWINS(cuStreamWaitEvent, ptsz, wait_for_event);
WARPSMITH_EXPORT_TWINS(cuStreamAddCallback, ptsz, add_callback);
WARPSMITH_EXPORT_TWINS(cuLaunchHostFunc, ptsz, launch_host_function);
WARPSMITH_EXPORT(cuEventCreate, create_event);
WARPSMITH_EXPORT(cuEventDestroy_v2, destroy_event);
WARPSMITH_EXPORT_TWINS(cuEventRecord, ptsz, record_event);
WARPSMITH_EXPORT_TWINS(cuEventRecordWithFlags, ptsz, record_event_with_flags);
WARPSMITH_EXPORT(cuEventSynchronize, synchronize_event);
WARPSMITH_EXPORT(cuEventQuery, query_event);
WARPSMITH_EXPORT(cuEventElapsedTime, get_elapsed_time);
WARPSMITH_EXPORT(cuEventElapsedTime_v2, get_elapsed_time);

WARPSMITH_EXPORT_TWINS(cuStreamBeginCapture_v2, ptsz, begin_capture);
WARPSMITH_EXPORT_TWINS(cuStreamEndCapture, ptsz, end_capture);
WARPSMITH_EXPORT_TWINS(cuStreamIsCapturing, ptsz, get_capture_status);
WARPSMITH_EXPORT_TWINS(cuStreamGetCaptureInfo_v2, ptsz, describe_capture);
WARPSMITH_EXPORT_TWINS(cuStreamGetCaptureInfo_v3, ptsz, describe_capture_with_edges);
WARPSMITH_EXPORT(cuThreadExchangeStreamCaptureMode, exchange_capture_mode);
WARPSMITH_EXPORT(cuGraphClone, clone_graph);
WARPSMITH_EXPORT(cuGraphDestroy, destroy_graph);
WARPSMITH_EXPORT(cuGraphGetNodes, get_graph_nodes);
WARPSMITH_EXPORT(cuGraphInstantiateWithFlags, instantiate_graph);
WARPSMITH_EXPORT(cuGraphExecUpdate_v2, update_executable);
WARPSMITH_EXPORT_TWINS(cuGraphUpload, ptsz, upload_executable);
WARPSMITH_EXPORT_TWINS(cuGraphLaunch, ptsz, launch_executable);
WARPSMITH_EXPORT(cuGraphExecDestroy, destroy_executable);

WARPSMITH_EXPORT(cuModuleLoad, load_module_file);
WARPSMITH_EXPORT(cuModuleLoadData, load_module);
WARPSMITH_EXPORT(cuModuleLoadDataEx, load_module_with_options);
WARPSMITH_EXPORT(cuModuleLoadFatBinary, load_module);
WARPSMITH_EXPORT(cuModuleUnload, unload_module);
WARPSMITH_EXPORT(cuModuleGetFunction, get_module_function);
WARPSMITH_EXPORT(cuModuleGetGlobal_v2, get_module_variable);
WARPSMITH_EXPORT(cuModuleGetLoadingMode, get_loading_mode);
WARPSMITH_EXPORT(cuLibraryLoadData, load_library);
WARPSMITH_EXPORT(cuLibraryLoadFromFile, load_library_file);
WARPSMITH_EXPORT(cuLibraryUnload, unload_module);
WARPSMITH_EXPORT(cuLibraryGetModule, get_library_module);
WARPSMITH_EXPORT(cuLibraryGetKernel, get_module_function);
WARPSMITH_EXPORT(cuLibraryGetGlobal, get_module_variable);
WARPSMITH_EXPORT(cuLibraryGetManaged, get_module_variable);
WARPSMITH_EXPORT(cuLinkCreate_v2, create_linker);
WARPSMITH_EXPORT(cuLinkAddData_v2, link_data);
WARPSMITH_EXPORT(cuLinkAddFile_v2, link_file);
WARPSMITH_EXPORT(cuLinkComplete, complete_link);
WARPSMITH_EXPORT(cuLinkDestroy, destroy_linker);

WARPSMITH_EXPORT(cuKernelGetFunction, get_same_function);
WARPSMITH_EXPORT(cuKernelGetAttribute, get_kernel_attribute);
WARPSMITH_EXPORT(cuKernelSetAttribute, set_kernel_attribute);
WARPSMITH_EXPORT(cuKernelGetName, get_function_name);
WARPSMITH_EXPORT(cuKernelGetParamInfo, get_parameter_info);
WARPSMITH_EXPORT(cuFuncGetAttribute, get_function_attribute);
WARPSMITH_EXPORT(cuFuncSetAttribute, set_function_attribute);
WARPSMITH_EXPORT(cuFuncSetCacheConfig, set_function_cache_preference);
WARPSMITH_EXPORT(cuFuncGetName, get_function_name);
WARPSMITH_EXPORT(cuFuncGetParamInfo, get_parameter_info);
WARPSMITH_EXPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor, get_resident_blocks);
WARPSMITH_EXPORT(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                 get_resident_blocks_with_flags);
WARPSMITH_EXPORT(cuOccupancyMaxPotentialBlockSize, get_best_block_size);
WARPSMITH_EXPORT(cuOccupancyAvailableDynamicSMemPerBlock, get_available_shared_bytes);
WARPSMITH_EXPORT(cuOccupancyMaxActiveClusters, get_resident_clusters);
WARPSMITH_EXPORT(cuOccupancyMaxPotentialClusterSize, get_largest_cluster);
WARPSMITH_EXPORT_TWINS(cuLaunchKernel, ptsz, launch_plainly);
WARPSMITH_EXPORT_TWINS(cuLaunchKernelEx, ptsz, launch_kernel);
WARPSMITH_EXPORT_TWINS(cuLaunchCooperativeKernel, ptsz, launch_together);
WARPSMITH_EXPORT(cuTensorMapEncodeTiled, encode_tensor_map);

}  // namespace warpsmith::sanitize::driver
