// Each thread sorts five integers and hands their median and range to its mirror image.
constexpr int kThreads = 48;
constexpr int kItems = 5;

struct Summary {
  int median;
  int range;
};

__device__ void exchange(int& a, int& b) {
  const int kept = a;
  a = b;
  b = kept;
}

__device__ void sort(int* items, int count) {
  if (count < 2) {
    return;
  }
  sort(items, count - 1);
  for (int i = count - 1; i > 0 && items[i] < items[i - 1]; --i) {
    exchange(items[i], items[i - 1]);
  }
}

__device__ Summary summarize(const int* in) {
  int items[kItems];
  for (int i = 0; i < kItems; ++i) {
    items[i] = in[i];
  }
  sort(items, kItems);
  return {items[kItems / 2], items[kItems - 1] - items[0]};
}

__device__ Summary mirror(Summary* slots, Summary mine) {
  slots[threadIdx.x] = mine;
  __syncthreads();
  return slots[kThreads - 1 - threadIdx.x];
}

extern "C" __global__ void debug_calls(const int* in, Summary* out) {
  __shared__ Summary slots[kThreads];
  const int thread = blockIdx.x * kThreads + threadIdx.x;
  out[thread] = mirror(slots, summarize(in + thread * kItems));
}
