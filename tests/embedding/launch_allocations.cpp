// Fails if a launch of a loaded GEMM, with its tensor maps, takes any memory from the heap. It is a
// program of its own because it replaces `new`. It needs a driver that allocates nothing itself.
#include <cstdio>
#include <cstdlib>

#include "warpsmith/kernels/gemm.hpp"

namespace {

int allocations = 0;

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

int main() try {
  using namespace warpsmith;
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const Buffer input = device.allocate(512 * 512 * 2);
  const Buffer output = device.allocate(input.size());
  const Kernel gemm = device.load(kernels::plan_gemm(device.info(), {512, 512, 512}));
  const auto count_in_launch = [&](std::int64_t rows) {
    const int before = allocations;
    gemm.launch(stream, {input.tensor(bf16, {rows, 512}), input.tensor(bf16, {512, 512}),
                         output.tensor(bf16, {rows, 512})});
    return allocations - before;
  };
  count_in_launch(512);  // The stand-in driver starts its own counts.
  const int counted = count_in_launch(300);
  std::printf("%d allocations to load, %d to launch\n", allocations, counted);
  return allocations > 0 && counted == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
