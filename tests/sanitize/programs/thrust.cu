// Thrust's sort and scan.
#include <algorithm>
#include <numeric>

#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "host.cuh"

int main() {
  // This many take several blocks in both algorithms.
  std::vector<int> expected = table(20'011, [](int i) { return i * 7919 % 1009 - 500; });
  thrust::device_vector<int> values(expected.begin(), expected.end());
  const auto on_device = [&] {
    return download(values.data().get(), values.size());
  };

  thrust::sort(values.begin(), values.end());
  std::sort(expected.begin(), expected.end());
  EXPECT(on_device() == expected);

  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  std::inclusive_scan(expected.begin(), expected.end(), expected.begin());
  EXPECT(on_device() == expected);
}
