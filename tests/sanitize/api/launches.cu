#include <cassert>
#include <string>

#include <dlfcn.h>

#include "cases.cuh"

__global__ void __launch_bounds__(128) use_shared(int* out, int last) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[last % 256] = 1;
  dynamic[last] = 2;
  __syncthreads();
  *out = fixed[last % 256] + dynamic[last];
}

__global__ void cluster_size(int* out) {
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(out[blockIdx.x]));
}

__global__ void add_after_wait(int* data) {
  cudaGridDependencySynchronize();
  data[threadIdx.x] += 1;
}

__global__ void check_positive(int value) {
  printf("the value is %d\n", value);
  assert(value > 0);  // failed_assertion
}

__global__ void write_far(int* data) {
  data[1 << 28] = 1;  // wild_store
}

struct Launch : cudaLaunchConfig_t {
  Launch(unsigned blocks, cudaLaunchAttributeID id, unsigned value)
      : cudaLaunchConfig_t{blocks, 1, 0, nullptr, &attribute, 1} {
    attribute.id = id;
    attribute.val.clusterDim = {value, 1, 1};
  }

  cudaLaunchAttribute attribute = {};
};

CORRECT(a_kernel_opts_in_to_more_shared_memory) {
  cudaFuncAttributes attributes = {};
  OK(cudaFuncGetAttributes(&attributes, use_shared));
  EXPECT(attributes.sharedSizeBytes == 1024 && attributes.maxThreadsPerBlock == 128);
  EXPECT(attributes.maxDynamicSharedSizeBytes == 47 << 10 && attributes.ptxVersion == 90);
  const auto allow = [](int bytes) {
    return cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  };
  const auto resident = [](int bytes) {
    int blocks = -1;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 128, bytes));
    return blocks;
  };
  EXPECT(resident(0) == 16 && resident(100 << 10) == 0);
  EXPECT(allow(227 << 10) == cudaErrorInvalidValue);
  OK(allow(100 << 10));
  EXPECT(resident(100 << 10) == 2);
  std::size_t available = 0;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&available, use_shared, 4, 128));
  EXPECT(resident(available) == 4 && resident(available + 1) == 3);
  int* out = device_ints();
  use_shared<<<1, 1, 100 << 10>>>(out, 25 * 1024 - 1);
  EXPECT(first_of(out) == 3);
}

CORRECT(a_kernel_opts_in_to_a_large_cluster) {
  int* out = device_ints();
  int largest = 0;
  const Launch launch(16, cudaLaunchAttributeClusterDimension, 16);
  OK(cudaOccupancyMaxPotentialClusterSize(&largest, cluster_size, &launch));
  EXPECT(largest == 8);
  EXPECT(cudaOccupancyMaxActiveClusters(&largest, cluster_size, &launch) ==
         cudaErrorInvalidClusterSize);
  OK(cudaFuncSetAttribute(cluster_size, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  cudaFuncAttributes attributes = {};
  OK(cudaFuncGetAttributes(&attributes, cluster_size));
  EXPECT(attributes.nonPortableClusterSizeAllowed == 1);
  OK(cudaLaunchKernelEx(&launch, cluster_size, out));
  EXPECT(first_of(out + 15) == 16);
}

CORRECT(a_dependent_launch_waits) {
  int* data = device_ints();
  const Launch launch(1, cudaLaunchAttributeProgrammaticStreamSerialization, 1);
  set<<<1, 32>>>(data, 1);
  OK(cudaLaunchKernelEx(&launch, add_after_wait, data));
  EXPECT(first_of(data) == 2);
}

CORRECT(properties_agree_with_attributes) {
  cudaDeviceProp device = {};
  OK(cudaGetDeviceProperties(&device, 0));
  const auto same = [](std::size_t property, cudaDeviceAttr attribute) {
    int value = 0;
    OK(cudaDeviceGetAttribute(&value, attribute, 0));
    return value > 0 && property == static_cast<std::size_t>(value);
  };
  EXPECT(device.name == std::string("Warpsmith CPU device") && device.totalGlobalMem > 0);
  EXPECT(device.major == 9 && device.minor == 0 && device.warpSize == 32);
  EXPECT(device.sharedMemPerBlock == 48 << 10 && device.sharedMemPerBlockOptin == 227 << 10);
  EXPECT(device.maxThreadsDim[2] == 64 && device.maxGridSize[1] == 65535);
  EXPECT(same(device.multiProcessorCount, cudaDevAttrMultiProcessorCount));
  EXPECT(same(device.l2CacheSize, cudaDevAttrL2CacheSize));
  EXPECT(same(device.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor));
  EXPECT(same(device.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor));
  EXPECT(same(device.managedMemory, cudaDevAttrManagedMemory));
  EXPECT(same(device.cooperativeLaunch, cudaDevAttrCooperativeLaunch));
  EXPECT(same(device.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor));
  EXPECT(same(device.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported));
  EXPECT(same(device.clusterLaunch, cudaDevAttrClusterLaunch));
  EXPECT(cudaGetDeviceProperties(&device, 1) == cudaErrorInvalidDevice);
  EXPECT(cudaGetErrorName(cudaErrorInvalidDevice) == std::string("cudaErrorInvalidDevice"));
  EXPECT(cudaGetErrorString(cudaSuccess) == std::string("no error"));
}

// The plug-in has a kernel of its own, which leaves with it.
CORRECT(a_library_is_opened_twice) {
  int* data = device_ints();
  for (int round = 1; round <= 2; ++round) {
    void* library = dlopen(std::getenv("PLUG_IN"), RTLD_NOW);
    EXPECT(library != nullptr);
    reinterpret_cast<void (*)(int*, int)>(dlsym(library, "square"))(data, round + 2);
    OK(dlclose(library));
    add<<<1, 1>>>(data, 1);
    EXPECT(first_of(data) == (round + 2) * (round + 2) + 1);
  }
}

MISTAKE(large_block) {
  set<<<1, 2048>>>(nullptr, 0);  // large_block
  EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
  OK(cudaDeviceSynchronize());
}

MISTAKE(empty_grid) {
  set<<<0, 32>>>(nullptr, 0);  // empty_grid
  EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
}

MISTAKE(no_opt_in) {
  use_shared<<<1, 1, 48 << 10>>>(nullptr, 0);  // no_opt_in
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
}

MISTAKE(ragged_cluster) {
  const Launch launch(3, cudaLaunchAttributeClusterDimension, 2);
  const auto result = cudaLaunchKernelEx(&launch, cluster_size, nullptr);  // ragged_cluster
  EXPECT(result == cudaErrorInvalidClusterSize);
}

MISTAKE(large_grid) {
  const Launch launch(100'000, cudaLaunchAttributeCooperative, 1);
  const auto result = cudaLaunchKernelEx(&launch, cluster_size, nullptr);  // large_grid
  EXPECT(result == cudaErrorCooperativeLaunchTooLarge);
}

MISTAKE(odd_attribute) {
  const Launch launch(1, cudaLaunchAttributeProgrammaticEvent, 1);
  const auto result = cudaLaunchKernelEx(&launch, cluster_size, nullptr);  // odd_attribute
  EXPECT(result == cudaErrorNotSupported);
}

MISTAKE(wild_store) {
  int* data = device_ints();
  write_far<<<1, 1>>>(data);
  OK(cudaGetLastError());
  EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  EXPECT(cudaGetLastError() == cudaErrorIllegalAddress);
  EXPECT(cudaGetLastError() == cudaErrorIllegalAddress);
  check_positive<<<1, 1>>>(1);
  EXPECT(cudaFree(data) == cudaErrorIllegalAddress);
}

MISTAKE(failed_assertion) {
  check_positive<<<1, 1>>>(-4);
  EXPECT(cudaDeviceSynchronize() == cudaErrorAssert);
}
