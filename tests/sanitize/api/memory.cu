#include <array>
#include <numeric>

#include "cases.cuh"

__device__ int counter = 5;
__constant__ int weights[4] = {1, 2, 3, 4};
__managed__ int shared_total = 100;

__global__ void use_variables() {
  counter += weights[2];
  shared_total += counter;
}

cudaPointerAttributes attributes_of(const void* pointer) {
  cudaPointerAttributes attributes = {};
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes;
}

CORRECT(kernels_reach_every_kind_of_memory) {
  std::array<int*, 3> shared = {};
  std::vector<int> own(32);
  OK(cudaMallocManaged(&shared[0], 128));
  OK(cudaHostAlloc(&shared[1], 128, cudaHostAllocMapped));
  OK(cudaHostRegister(own.data(), 128, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&shared[2], own.data(), 0));
  for (int* data : shared) {
    data[0] = 40;
    add<<<1, 1>>>(data, 2);
    OK(cudaDeviceSynchronize());
    EXPECT(data[0] == 42);
  }
  int* data = device_ints();
  EXPECT(attributes_of(data + 3).type == cudaMemoryTypeDevice);
  EXPECT(attributes_of(data + 3).devicePointer == data + 3);
  EXPECT(attributes_of(data).hostPointer == nullptr);
  EXPECT(attributes_of(shared[0]).type == cudaMemoryTypeManaged);
  EXPECT(attributes_of(shared[1]).type == cudaMemoryTypeHost);
  EXPECT(attributes_of(own.data()).type == cudaMemoryTypeHost);
  EXPECT(cudaHostRegister(&own[1], 4, 0) == cudaErrorHostMemoryAlreadyRegistered);
  OK(cudaHostUnregister(own.data()));
  EXPECT(attributes_of(own.data()).type == cudaMemoryTypeUnregistered);
  EXPECT(cudaHostUnregister(own.data()) == cudaErrorHostMemoryNotRegistered);
  OK(cudaFree(shared[0]));
  OK(cudaFreeHost(shared[1]));
}

CORRECT(pitched_copies_and_fills_leave_the_rest) {
  std::array<char, 60> box = {};
  std::iota(box.begin(), box.end(), 0);
  cudaPitchedPtr volume = {};
  OK(cudaMalloc3D(&volume, {8, 6, 4}));
  EXPECT(volume.pitch == 512);
  OK(cudaMemset3D(volume, 99, {8, 6, 4}));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {box.data(), 5, 5, 4};
  copy.srcPos = {1, 1, 1};
  copy.dstPtr = volume;
  copy.dstPos = {2, 3, 2};
  copy.extent = {3, 2, 2};
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));

  char* last_slice = static_cast<char*>(volume.ptr) + 3 * 6 * volume.pitch;
  OK(cudaMemset2D(last_slice + 4 * volume.pitch, volume.pitch, 7, 1, 2));
  std::array<char, 18> rows = {};
  OK(cudaMemcpy2D(rows.data(), 6, last_slice + 3 * volume.pitch, volume.pitch, 6, 3,
                  cudaMemcpyDeviceToHost));
  EXPECT(rows == (std::array<char, 18>{99, 99, 46, 47, 48, 99,  //
                                       7, 99, 51, 52, 53, 99,   //
                                       7, 99, 99, 99, 99, 99}));
}

CORRECT(variables_are_copied_and_reset) {
  const int weight = 10;
  OK(cudaMemcpyToSymbol(weights, &weight, sizeof weight, 2 * sizeof weight));
  shared_total += 1;
  use_variables<<<1, 1>>>();
  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  EXPECT(value == 15 && shared_total == 116);
  OK(cudaMemcpyFromSymbol(&value, shared_total, sizeof value));
  EXPECT(value == 116);
  std::size_t bytes = 0;
  OK(cudaGetSymbolSize(&bytes, weights));
  EXPECT(bytes == 16);

  OK(cudaDeviceReset());
  void* address = nullptr;
  OK(cudaGetSymbolAddress(&address, counter));
  EXPECT(first_of(address) == 5);
}

CORRECT(the_pool_counts_what_streams_allocate) {
  const cudaStream_t stream = new_stream();
  cudaMemPool_t pool = nullptr;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  int* data = nullptr;
  int value = 0;
  OK(cudaMallocAsync(&data, 128, stream));
  set<<<1, 32, 0, stream>>>(data, 9);
  OK(cudaMemcpyAsync(&value, data, sizeof value, cudaMemcpyDeviceToHost, stream));
  OK(cudaFreeAsync(data, stream));
  OK(cudaStreamSynchronize(stream));
  std::array<std::size_t, 2> used = {};
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used[0]));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &used[1]));
  EXPECT(value == 9 && used[0] == 0 && used[1] == 128);
}

CORRECT(only_managed_memory_takes_advice) {
#if CUDART_VERSION >= 13000
  const cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
#else
  const int device = 0;
#endif
  void* managed = nullptr;
  OK(cudaMallocManaged(&managed, 128));
  OK(cudaMemPrefetchAsync(managed, 128, device, 0));
  OK(cudaMemAdvise(managed, 128, cudaMemAdviseSetAccessedBy, device));
  EXPECT(cudaMemPrefetchAsync(managed, 129, device, 0) == cudaErrorInvalidValue);
  EXPECT(cudaMemPrefetchAsync(device_ints(), 128, device, 0) == cudaErrorInvalidValue);
}

CORRECT(running_out_of_memory_is_only_an_answer) {
  void* data = &data;
  OK(cudaMalloc(&data, 0));
  EXPECT(data == nullptr);
  OK(cudaFree(nullptr));
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  std::size_t free = 0;
  std::size_t total = 0;
  OK(cudaMemGetInfo(&free, &total));
  EXPECT(cudaMalloc(&data, free + 1) == cudaErrorMemoryAllocation);
  OK(cudaMalloc(&data, 1000));
  EXPECT(cudaPeekAtLastError() == cudaErrorMemoryAllocation);
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
  OK(cudaGetLastError());
  std::size_t left = 0;
  OK(cudaMemGetInfo(&left, &total));
  EXPECT(left == free - 1000);
}

MISTAKE(copy_too_long) {
  const std::array<int, 33> values = {};
  int* data = device_ints();
  const auto result = cudaMemcpy(data, &values, sizeof values, cudaMemcpyDefault);  // copy_too_long
  EXPECT(result == cudaErrorInvalidValue);
  OK(cudaDeviceSynchronize());
}

MISTAKE(wrong_way) {
  int value = 0;
  const auto result = cudaMemcpy(&value, device_ints(), 4, cudaMemcpyHostToDevice);  // wrong_way
  EXPECT(result == cudaErrorInvalidValue);
}

MISTAKE(narrow_pitch) {
  EXPECT(cudaMemset2D(device_ints(), 8, 0, 16, 2) == cudaErrorInvalidPitchValue);  // narrow_pitch
}

MISTAKE(freed_twice) {
  int* data = device_ints();
  OK(cudaFree(data));
  EXPECT(cudaFree(data) == cudaErrorInvalidValue);  // freed_twice
}

MISTAKE(wrong_free) {
  EXPECT(cudaFreeHost(device_ints()) == cudaErrorInvalidValue);  // wrong_free
}

MISTAKE(past_symbol) {
  const int value = 0;
  EXPECT(cudaMemcpyToSymbol(weights, &value, 4, 16) == cudaErrorInvalidValue);  // past_symbol
}

MISTAKE(no_symbol) {
  int value = 0;
  EXPECT(cudaMemcpyToSymbol(value, &value, 4) == cudaErrorInvalidSymbol);  // no_symbol
}

static __global__ void clear(int* data) {
  *data = 0;
}

MISTAKE(static_kernel) {
  clear<<<0, 1>>>(nullptr);
}

MISTAKE(texture_array) {
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  EXPECT(format.x == 32 && format.f == cudaChannelFormatKindFloat);
  EXPECT(cudaMallocArray(&array, &format, 8) == cudaErrorNotSupported);  // texture_array
}
