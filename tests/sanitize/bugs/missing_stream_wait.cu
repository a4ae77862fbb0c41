// A consumer's stream does not wait for the producer's.
#include "planted.cuh"

__global__ void produce(int* data) {
  data[threadIdx.x] = threadIdx.x;  // The other line.
}

__global__ void consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // The bug.
}

void run(bool is_mended) {
  int* data = allocate<int>(64);
  int* out = allocate<int>(64);
  cudaStream_t producer = nullptr;
  cudaStream_t consumer = nullptr;
  cudaEvent_t produced = nullptr;
  OK(cudaStreamCreate(&producer));
  OK(cudaStreamCreate(&consumer));
  OK(cudaEventCreate(&produced));
  produce<<<1, 64, 0, producer>>>(data);
  OK(cudaEventRecord(produced, producer));
  if (is_mended) {
    OK(cudaStreamWaitEvent(consumer, produced));
  }
  consume<<<1, 64, 0, consumer>>>(data, out);
  EXPECT(download(out, 64) == counting(64));
}
