// CUB's device-wide and block-wide algorithms. The results of ArgMax are structs with padding.
#include <algorithm>
#include <numeric>

#include <cub/block/block_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "host.cuh"

__global__ void sort_in_block(int* data) {
  using Sort = cub::BlockRadixSort<int, 64, 2>;
  __shared__ Sort::TempStorage storage;
  int keys[] = {data[2 * threadIdx.x], data[2 * threadIdx.x + 1]};
  Sort(storage).Sort(keys);
  data[2 * threadIdx.x] = keys[0];
  data[2 * threadIdx.x + 1] = keys[1];
}

void find_largest() {
  const std::vector<double> values = table(30'011, [](int i) { return i * 7919 % 30'011 * 0.5; });
  const double* in = upload(values);
  auto* largest = allocate<double>(1);
  auto* index = allocate<std::int64_t>(1);
  std::size_t bytes = 0;
  OK(cub::DeviceReduce::ArgMax(nullptr, bytes, in, largest, index, values.size()));
  OK(cub::DeviceReduce::ArgMax(allocate<char>(bytes), bytes, in, largest, index, values.size()));
  const auto expected = std::max_element(values.begin(), values.end());
  EXPECT(download(largest, 1)[0] == *expected);
  EXPECT(download(index, 1)[0] == expected - values.begin());
}

int main() {
  find_largest();
  int* keys = upload(table(128, [](int i) { return i * 37 % 128; }));
  sort_in_block<<<1, 64>>>(keys);
  EXPECT(download(keys, 128) == counting(128));
}
