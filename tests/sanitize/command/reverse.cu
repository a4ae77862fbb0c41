// Reverses 64 numbers, and doubles them. Each argument is a step, and they run in order:
//   race     three launches of a reversal that lacks its barrier
//   overrun  a launch that writes past its buffer
//   crash    ends the process by SIGKILL
//   pause    says that it is ready, and waits for a signal
// With no argument, it runs the correct kernels.
#include <csignal>
#include <cstdio>
#include <string>

#include <unistd.h>

constexpr int count = 64;

__device__ __forceinline__ int mirrored(const int* tile) {
  return tile[count - 1 - threadIdx.x];  // The read.
}

template <bool has_barrier>
__global__ void reverse(int* data) {
  __shared__ int tile[count];
  tile[threadIdx.x] = data[threadIdx.x];  // The write.
  if (has_barrier) {
    __syncthreads();
  }
  data[threadIdx.x] = mirrored(tile);  // The call.
}

__global__ void twice(int* data) {
  data[threadIdx.x] *= 2;  // The overrun.
}

void take_step(const std::string& step, int* data) {
  if (step == "race") {
    for (int launch = 0; launch < 3; ++launch) {
      reverse<false><<<1, count>>>(data);
    }
  } else if (step == "overrun") {
    twice<<<1, count + 1>>>(data);
  } else if (step == "crash") {
    raise(SIGKILL);
  } else if (step == "pause") {
    puts("ready");
    fflush(stdout);
    pause();
  }
}

int main(int argc, char** argv) {
  int numbers[count];
  for (int i = 0; i < count; ++i) {
    numbers[i] = i;
  }
  int* data = nullptr;
  cudaMalloc(&data, sizeof numbers);
  cudaMemcpy(data, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  for (int i = 1; i < argc; ++i) {
    take_step(argv[i], data);
  }
  reverse<true><<<1, count>>>(data);
  twice<<<1, count>>>(data);
  const cudaError_t launched = cudaGetLastError();
  const cudaError_t copied = cudaMemcpy(numbers, data, sizeof numbers, cudaMemcpyDeviceToHost);
  if (launched != cudaSuccess || copied != cudaSuccess) {
    puts(cudaGetErrorName(launched != cudaSuccess ? launched : copied));
    return 3;
  }
  printf("%d %d\n", numbers[0], numbers[count - 1]);
}
