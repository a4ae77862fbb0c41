#include <array>
#include <string>
#include <thread>

#include <cuda.h>

#include "cases.cuh"

constexpr const char* scale_ptx = R"(
.version 7.0
.target sm_80
.address_size 64
.global .u32 factor = 3;
.entry scale(.param .u32 value, .param .u64 out) {
  .reg .u32 %r<2>;
  .reg .u64 %out;
  ld.param.u32 %r0, [value];
  ld.param.u64 %out, [out];
  ld.global.u32 %r1, [factor];
  mul.lo.u32 %r0, %r0, %r1;
  st.global.u32 [%out], %r0;
  ret;
})";

CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

// It is a macro, so that a finding has the line that uses it.
#define ENCODE(stride, steps)                                                                  \
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, device_ints(), dims, &stride, \
                         box, steps, {}, {}, {}, {})

alignas(64) CUtensorMap map;
const cuuint64_t dims[] = {8, 4};
const cuuint32_t box[] = {4, 4};
const cuuint32_t every_row[] = {1, 1};

CORRECT(the_driver_starts_with_no_context) {
  CUcontext context = nullptr;
  int count = 0;
  EXPECT(cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED);
  OK(cuInit(0));
  OK(cuCtxGetCurrent(&context));
  EXPECT(context == nullptr);
  OK(cudaFree(nullptr));
  CUcontext primary = nullptr;
  OK(cuCtxGetCurrent(&context));
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  EXPECT(context == primary);
}

CORRECT(both_apis_have_one_device) {
  int* out = device_ints();
  CUmodule module = nullptr;
  CUfunction scale = nullptr;
  CUdeviceptr factor = 0;
  OK(cuModuleLoadData(&module, scale_ptx));
  EXPECT(cuModuleGetFunction(&scale, module, "scales") == CUDA_ERROR_NOT_FOUND);
  OK(cuModuleGetFunction(&scale, module, "scale"));
  OK(cuModuleGetGlobal(&factor, nullptr, module, "factor"));
  const cudaStream_t stream = new_stream();
  OK(cuMemsetD32Async(factor, 1000, 1, stream));
  struct {
    int value;
    int* out;
  } packed = {7, out};
  std::size_t bytes = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, extra));
  add<<<1, 1, 0, stream>>>(out, 1);
  OK(cuCtxSynchronize());
  OK(cuModuleUnload(module));
  EXPECT(first_of(out) == 7001);
}

CORRECT(a_librarys_kernel_is_launched) {
  int* out = device_ints();
  int value = 5;
  void* arguments[] = {&value, &out};
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  OK(cuLibraryLoadData(&library, scale_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cuLibraryGetKernel(&kernel, library, "scale"));
  int ptx_sm = 0;
  OK(cuKernelGetAttribute(&ptx_sm, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel, 0));
  OK(cudaLaunchKernel(static_cast<const void*>(kernel), 1, 1, arguments, 0, nullptr));
  EXPECT(first_of(out) == 15 && ptx_sm == 80);
}

CORRECT(linked_code_is_loaded) {
  int* out = device_ints();
  int value = 4;
  void* arguments[] = {&value, &out};
  std::string text = scale_ptx;
  CUlinkState linker = nullptr;
  void* image = nullptr;
  CUmodule module = nullptr;
  CUfunction scale = nullptr;
  OK(cuLinkCreate(0, nullptr, nullptr, &linker));
  OK(cuLinkAddData(linker, CU_JIT_INPUT_PTX, text.data(), text.size(), "", 0, nullptr, nullptr));
  OK(cuLinkComplete(linker, &image, nullptr));
  OK(cuModuleLoadData(&module, image));
  OK(cuLinkDestroy(linker));
  OK(cuModuleGetFunction(&scale, module, "scale"));
  OK(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT(first_of(out) == 12);
}

CORRECT(rows_are_filled_and_copied) {
  const CUdeviceptr rows = address_of(device_ints());
  OK(cuMemsetD16(rows, 0x0102, 64));
  OK(cuMemsetD2D8(rows + 1, 32, 9, 1, 4));
  std::array<char, 4> corner = {};
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = rows;
  copy.srcPitch = 32;
  copy.srcXInBytes = 1;
  copy.srcY = 2;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = corner.data();
  copy.dstPitch = copy.WidthInBytes = copy.Height = 2;
  OK(cuMemcpy2D(&copy));
  EXPECT(corner == (std::array<char, 4>{9, 2, 9, 2}));
  CUdeviceptr start = 0;
  OK(cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, rows + 5));
  EXPECT(start == rows);
  EXPECT(cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address_of(&start)) ==
         CUDA_ERROR_INVALID_VALUE);
}

CORRECT(a_context_frees_what_it_owns) {
  int* kept = device_ints();
  CUcontext context = nullptr;
  CUdeviceptr own = 0;
#if CUDA_VERSION >= 13000
  OK(cuCtxCreate(&context, nullptr, 0, 0));
#else
  OK(cuCtxCreate(&context, 0, 0));
#endif
  OK(cuMemAlloc(&own, 64));
  OK(cuCtxDestroy(context));
  EXPECT(cuMemGetAddressRange(nullptr, nullptr, own) == CUDA_ERROR_NOT_FOUND);
  OK(cuMemGetAddressRange(nullptr, nullptr, address_of(kept)));
}

CORRECT(entry_points_have_the_version_that_is_asked_for) {
  const auto entry_point = [](const char* name, int version, cuuint64_t flags = 0) {
    void* function = nullptr;
    CUdriverProcAddressQueryResult status = {};
    OK(cuGetProcAddress(name, &function, version, flags, &status));
    EXPECT((status == CU_GET_PROC_ADDRESS_SUCCESS) == (function != nullptr));
    return function;
  };
  EXPECT(entry_point("cuMemAlloc", 12000) == reinterpret_cast<void*>(cuMemAlloc));
  EXPECT(entry_point("cuCtxCreate", 12000) != entry_point("cuCtxCreate", 12050));
  EXPECT(entry_point("cuMemcpy", 12000) != entry_point("cuMemcpy", 12000, 2));
  EXPECT(entry_point("cuNothing", 12000) == nullptr && entry_point("malloc", 12000) == nullptr);
  void* function = nullptr;
  OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, 0));
  EXPECT(function == reinterpret_cast<void*>(cuTensorMapEncodeTiled));
}

MISTAKE(no_context) {
  device_ints();
  std::jthread([] {
    CUdeviceptr data = 0;
    EXPECT(cuMemAlloc(&data, 4) == CUDA_ERROR_INVALID_CONTEXT);  // no_context
  });
}

MISTAKE(driver_block) {
  cudaFunction_t f = nullptr;
  int* data = nullptr;
  void* arguments[] = {&data, &data};
  OK(cudaGetFuncBySymbol(&f, reinterpret_cast<const void*>(set)));
  const auto result = cuLaunchKernel(f, 1, 1, 1, 1, 1, 65, 0, 0, arguments, 0);  // driver_block
  EXPECT(result == CUDA_ERROR_INVALID_VALUE);
}

MISTAKE(bad_stride) {
  cuuint64_t stride = 32;
  OK(ENCODE(stride, every_row));
  stride = 40;
  EXPECT(ENCODE(stride, every_row) == CUDA_ERROR_INVALID_VALUE);  // bad_stride
}

MISTAKE(skipping_map) {
  const cuuint64_t stride = 32;
  const cuuint32_t even_rows[] = {1, 2};
  EXPECT(ENCODE(stride, even_rows) == CUDA_ERROR_NOT_SUPPORTED);  // skipping_map
}

MISTAKE(address_range) {
  CUdeviceptr start = 0;
  EXPECT(cuMemAddressReserve(&start, 4096, 0, 0, 0) == CUDA_ERROR_NOT_SUPPORTED);  // address_range
}
