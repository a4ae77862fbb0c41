// The calls that differ between CUDA 12 and 13. This file is compiled once for each.
#include "sanitize/driver/entry_points.hpp"
#include "sanitize/driver/memory/pointers.hpp"
#include "sanitize/driver/streams/capture.hpp"
#include "sanitize/driver/streams/streams.hpp"
#include "sanitize/runtime/properties.hpp"
#include "sanitize/runtime/structures.hpp"

namespace warpsmith::sanitize::runtime {
namespace {

constexpr int release_version = WARPSMITH_CUDA_MAJOR == 12 ? 12090 : 13000;

void get_runtime_version(int* version) {
  store(version, release_version);
}

void get_release_properties(void* properties, int device) {
  get_properties(properties, device, WARPSMITH_CUDA_MAJOR);
}

// A program gets the parameters of the first release, which every header of this version has.
void get_release_entry_point(const char* name, void** function, unsigned long long flags,
                             int* status) {
  get_entry_point(name, function, WARPSMITH_CUDA_MAJOR * 1000, flags, status);
}

}  // namespace

WARPSMITH_EXPORT(cudaRuntimeGetVersion, get_runtime_version);
WARPSMITH_EXPORT_TWINS(cudaGetDriverEntryPoint, ptsz, get_release_entry_point);

#if WARPSMITH_CUDA_MAJOR == 12
WARPSMITH_EXPORT(cudaGetDeviceProperties_v2, get_release_properties);
WARPSMITH_EXPORT_TWINS(cudaMemPrefetchAsync, ptsz, prefetch);
WARPSMITH_EXPORT_TWINS(cudaMemPrefetchAsync_v2, ptsz, prefetch_to);
WARPSMITH_EXPORT(cudaMemAdvise, advise);
WARPSMITH_EXPORT(cudaMemAdvise_v2, advise_for);
WARPSMITH_EXPORT(cudaEventElapsedTime_v2, get_elapsed_time);
WARPSMITH_EXPORT(cudaThreadSynchronize, synchronize_device);
WARPSMITH_EXPORT_TWINS(cudaStreamGetCaptureInfo_v2, ptsz, describe_capture);
WARPSMITH_EXPORT_TWINS(cudaStreamGetCaptureInfo_v3, ptsz, describe_capture_with_edges);
#else
WARPSMITH_EXPORT_TWINS(cudaStreamGetCaptureInfo, ptsz, describe_capture_with_edges);
WARPSMITH_EXPORT_TWINS(cudaMemPrefetchAsync, ptsz, prefetch_to);
WARPSMITH_EXPORT(cudaMemAdvise, advise_for);
#endif
WARPSMITH_EXPORT(cudaGetDeviceProperties, get_release_properties);

}  // namespace warpsmith::sanitize::runtime
