// This compiles only if the substitutes' calls and structures agree with the toolkit's headers.
#define __CUDA_API_VERSION_INTERNAL    // NOLINT: it declares each revision of a call.
#define __CUDART_API_VERSION_INTERNAL  // NOLINT
#include <array>
#include <cstddef>
#include <type_traits>

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "sanitize/driver/call.hpp"

namespace warpsmith::sanitize {

struct Undeclared {};

// The size of each parameter. A CUdeviceptr is passed as a pointer is.
template <class R, class... Parameters>
constexpr std::array<std::size_t, 16> sizes_in(R (*)(Parameters...)) {
  return {sizeof(Parameters)...};
}

template <class Ours, class Theirs>
constexpr bool agree(Ours* ours, Theirs* theirs) {
  return std::is_same_v<Theirs, void(Undeclared)> || sizes_in(ours) == sizes_in(theirs);
}

namespace driver {}
namespace runtime {}

}  // namespace warpsmith::sanitize

// A qualified name finds the fallback only if this release's headers do not have the call.
using namespace warpsmith::sanitize::driver;
using namespace warpsmith::sanitize::runtime;

#undef WARPSMITH_EXPORT_AS
#define WARPSMITH_EXPORT_AS(symbol, name, has_per_thread_stream, body) \
  void symbol(Undeclared);                                             \
  static_assert(agree(&body, &::symbol), #symbol)

#define WARPSMITH_CUDA_MAJOR (CUDART_VERSION / 1000)

#include "sanitize/driver/exports.cpp"
#include "sanitize/runtime/exports.cpp"
#include "sanitize/runtime/release.cpp"
#include "sanitize/runtime/transfers.cpp"

namespace warpsmith::sanitize {

#define SAME_FIELD(Ours, ours, Theirs, theirs) \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs))

static_assert(!std::is_same_v<decltype(::cuMemAlloc_v2), void(Undeclared)>);

SAME_FIELD(LaunchAttribute, value, CUlaunchAttribute, value);
static_assert(sizeof(LaunchAttribute) == sizeof(CUlaunchAttribute));
static_assert(sizeof(LaunchAttribute) == sizeof(cudaLaunchAttribute));
static_assert(sizeof(StreamAttribute) == sizeof(cudaStreamAttrValue));
SAME_FIELD(DriverLaunch, shared_bytes, CUlaunchConfig, sharedMemBytes);
SAME_FIELD(DriverLaunch, attribute_count, CUlaunchConfig, numAttrs);
SAME_FIELD(ElementFill, rows, cudaMemsetParams, height);
SAME_FIELD(GraphUpdate, from_node, cudaGraphExecUpdateResultInfo, errorFromNode);
SAME_FIELD(HostNode, data, cudaHostNodeParams, userData);
SAME_FIELD(driver::Copy2d, to.pitch, CUDA_MEMCPY2D, dstPitch);
SAME_FIELD(driver::Copy2d, rows, CUDA_MEMCPY2D, Height);
SAME_FIELD(driver::Copy3d, from.memory_type, CUDA_MEMCPY3D, srcMemoryType);
SAME_FIELD(driver::Copy3d, to.device, CUDA_MEMCPY3D, dstDevice);
SAME_FIELD(driver::Copy3d, to.rows, CUDA_MEMCPY3D, dstHeight);
SAME_FIELD(driver::Copy3d, size.slices, CUDA_MEMCPY3D, Depth);
SAME_FIELD(runtime::Copy3d, to.memory.rows, cudaMemcpy3DParms, dstPtr.ysize);
SAME_FIELD(runtime::Copy3d, direction, cudaMemcpy3DParms, kind);
SAME_FIELD(runtime::PointerAttributes, host_pointer, cudaPointerAttributes, hostPointer);
SAME_FIELD(runtime::FunctionAttributes, from_registers_on, cudaFuncAttributes, numRegs);
SAME_FIELD(runtime::RuntimeLaunch, attribute_count, cudaLaunchConfig_t, numAttrs);
SAME_FIELD(runtime::KernelNode, extra, cudaKernelNodeParams, extra);
static_assert(sizeof(runtime::FunctionAttributes) <= sizeof(cudaFuncAttributes));
static_assert(sizeof(runtime::ChannelFormat) == sizeof(cudaChannelFormatDesc));
static_assert(int{function_attribute::count} <= CU_FUNC_ATTRIBUTE_MAX);
static_assert(int{inferred} == cudaMemcpyDefault);

}  // namespace warpsmith::sanitize
