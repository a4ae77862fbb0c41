// nvcc's saxpy as `warpsmith lift tests/data/h100/nvcc_saxpy/kernel.ptx` prints it, and one more
// line that makes it y = max(a * x + y, 0).
#include <cstdio>

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/runtime/device.hpp"

using namespace warpsmith;

namespace {

// saxpy(float const*, float*, float, int)
void build_saxpy(ptx::Builder& k) {
  const Variable param_0 = k.param(u64, "param_0");
  const Variable param_1 = k.param(u64, "param_1");
  const Variable param_2 = k.param(f32, "param_2");
  const Variable param_3 = k.param(u32, "param_3");
  const Regs p = k.regs(pred, 3, "p");
  const Regs f = k.regs(f32, 5, "f");
  const Regs r = k.regs(b32, 11, "r");
  const Regs rd = k.regs(b64, 8, "rd");

  k << ptx::ld.param.u64(rd[3], mem(param_0));
  k << ptx::ld.param.u64(rd[4], mem(param_1));
  k << ptx::ld.param.f32(f[1], mem(param_2));
  k << ptx::ld.param.u32(r[6], mem(param_3));
  k << ptx::mov.u32(r[1], ptx::ntid.x);
  k << ptx::mov.u32(r[7], ptx::ctaid.x);
  k << ptx::mov.u32(r[8], ptx::tid.x);
  k << ptx::mad.lo.s32(r[10], r[7], r[1], r[8]);
  k << ptx::setp.ge.s32(p[1], r[10], r[6]);
  k.if_(!p[1], [&] {
    k << ptx::mov.u32(r[9], ptx::nctaid.x);
    k << ptx::mul.lo.s32(r[3], r[9], r[1]);
    k << ptx::cvta.to.global.u64(rd[1], rd[3]);
    k << ptx::cvta.to.global.u64(rd[2], rd[4]);
    k.do_while(
        [&] {
          k << ptx::mul.wide.s32(rd[5], r[10], 4);
          k << ptx::add.s64(rd[6], rd[1], rd[5]);
          k << ptx::add.s64(rd[7], rd[2], rd[5]);
          k << ptx::ld.global.f32(f[2], mem(rd[7]));
          k << ptx::ld.global.nc.f32(f[3], mem(rd[6]));
          k << ptx::fma.rn.f32(f[4], f[1], f[3], f[2]);
          k.set(f[4], max(f[4], 0));  // The new line.
          k << ptx::st.global.f32(mem(rd[7]), f[4]);
          k << ptx::add.s32(r[10], r[10], r[3]);
          k << ptx::setp.lt.s32(p[2], r[10], r[6]);
        },
        p[2]);
  });
  k << ptx::ret();
}

}  // namespace

int main() try {
  ptx::ModuleBuilder module("sm_90a");
  module.kernel("saxpy_relu", build_saxpy);

  const Device device = Device::cpu();
  const Buffer x = device.upload<float>({-3, 0, 3});
  const Buffer y = device.upload<float>({1, 1, 1});
  device.create_stream().launch(device.load(ptx::emit(module.ir())).function("saxpy_relu"),
                                {.block = {32}}, {x.data(), y.data(), 2.0F, 3});
  for (const float value : y.download<float>()) {
    std::printf("%g\n", value);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
