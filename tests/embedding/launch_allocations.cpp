// Fails if a launch of a loaded GEMM, with its tensor maps, of a sequence or of a variant takes any
// memory from the heap. It is a program of its own because it replaces `new`. It needs a driver
// that allocates nothing itself. Given the stem of saxpy.s and saxpy.json, it launches that on the
// HIP device instead.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/runtime/bundle.hpp"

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

namespace {

using namespace warpsmith;

int count_in(const std::function<void(std::int64_t)>& launch) {
  launch(512);  // The stand-in driver starts its own counts.
  const int before = allocations;
  launch(300);
  return allocations - before;
}

int count_on_cuda() {
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const Buffer input = device.allocate(512 * 512 * 2);
  const Buffer output = device.allocate(input.size());
  const Kernel gemm = device.load(kernels::plan_gemm(device.info(), {512, 512, 512}));
  const PresetKernel reduce = presets_of(kernels::find_kernel("reduce")).front();
  const Kernel sequence = device.load(reduce.plan(device.info(), reduce.large));
  const Bundle bundle(kernels::plan_gemm(device.info(), {512, 512, 512}).build());
  const Kernel variants(
      device, Bundle::of_variants("gemm", {{"small", bundle, symbol("M") < 64}, {"any", bundle}}));
  Tuning tuning;
  tuning.set(device.info(), {"gemm", "bf16 300x512, bf16 512x512, bf16 300x512"}, "small");
  return count_in([&](std::int64_t rows) {
    variants.launch(stream,
                    {input.tensor(bf16, {rows, 512}), input.tensor(bf16, {512, 512}),
                     output.tensor(bf16, {rows, 512})},
                    {}, &tuning);
    sequence.launch(stream, {input.tensor(f32, {rows}), output.tensor(f32, {1}),
                             output.tensor(u8, {4096}, 16)});
    gemm.launch(stream, {input.tensor(bf16, {rows, 512}), input.tensor(bf16, {512, 512}),
                         output.tensor(bf16, {rows, 512})});
  });
}

std::string content_of(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

int count_on_hip(const std::string& stem) {
  Bundle bundle(content_of(stem + ".s"));
  bundle.add_signature_json(content_of(stem + ".json"));
  try {
    bundle.assemble("gfx942");
  } catch (const Unavailable& error) {
    std::printf("SKIPPED because %s\n", error.what());
    return 0;
  }
  const Device device = Device::hip();
  const Stream stream = device.create_stream();
  const Buffer x = device.allocate(512 * sizeof(float));
  const Buffer y = device.allocate(x.size());
  const Kernel saxpy(device, bundle);
  return count_in([&](std::int64_t size) {
    saxpy.launch(stream, {x.tensor(f32, {size}), y.tensor(f32, {size})}, {2});
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const int counted = argc > 1 ? count_on_hip(argv[1]) : count_on_cuda();
  std::printf("%d allocations to load, %d to launch\n", allocations, counted);
  return allocations > 0 && counted == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
