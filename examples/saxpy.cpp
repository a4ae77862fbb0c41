// y = a * x + y: builds a kernel, and runs it on the device that the first argument names.
#include <cstdio>
#include <numeric>
#include <vector>

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/runtime/device.hpp"

using namespace warpsmith;

namespace {

void saxpy(ptx::Builder& k) {
  const Reg a = k.load_param(f32, "a");
  const Reg x = k.load_param(u64, "x");
  const Reg y = k.load_param(u64, "y");
  const Reg n = k.load_param(u32, "n");
  const Reg i = k.let(ptx::ctaid.x * ptx::ntid.x + ptx::tid.x, "i");
  k.if_(i < n, [&] {
    const Regs v = k.regs(f32, 2, "v");
    k << ptx::mad.wide.u32(x, i, 4, x);
    k << ptx::mad.wide.u32(y, i, 4, y);
    k << ptx::ld.global.nc.f32(v[0], mem(x));
    k << ptx::ld.global.f32(v[1], mem(y));
    k << ptx::fma.rn.f32(v[1], a, v[0], v[1]);
    k << ptx::st.global.f32(mem(y), v[1]);
  });
}

void run(const Device& device) {
  ptx::ModuleBuilder module(device.info().target);
  module.kernel("saxpy", saxpy);
  const Function kernel = device.load(ptx::emit(module.ir())).function("saxpy");

  constexpr std::uint32_t n = 1000;
  std::vector<float> host(n);
  std::iota(host.begin(), host.end(), 0.0F);
  const Buffer x = device.upload(host);
  const Buffer y = device.upload(std::vector(n, 1.0F));

  const Stream stream = device.create_stream();
  stream.launch(kernel, {.grid = {ceil_div(n, 256U)}, .block = {256}},
                {2.0F, x.data(), y.data(), n});
  std::printf("y[999] = %g\n", y.download<float>().back());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(Device::open(argc > 1 ? argv[1] : "cpu"));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
