// Uses the kernel library, the builder's generated headers and the C interface.
#include <array>
#include <cmath>
#include <cstdio>

#include <warpsmith/kernels/rms_norm.hpp>
#include <warpsmith/ptx/builder.hpp>
#include <warpsmith/warpsmith.h>

using namespace warpsmith;

int main() try {
  std::array x = {3.0F, -3.0F, 3.0F, -3.0F};
  std::array weight = {1.0F, 2.0F, 3.0F, 4.0F};
  std::array<float, 4> y = {};
  kernels::rms_norm(Device::cpu().create_stream(), {x.data(), {}, f32, {1, 4}},
                    {weight.data(), {}, f32, {4}}, {y.data(), {}, f32, {1, 4}});
  bool is_right = true;
  for (std::size_t i = 0; i < y.size(); ++i) {
    is_right = is_right && std::abs(y.at(i) - x.at(i) / 3 * weight.at(i)) < 1e-5F;
  }

  ptx::ModuleBuilder module("sm_80");
  module.kernel("nothing", [](ptx::Builder& k) { k << ptx::ret(); });
  is_right = is_right && ptx::emit(module.ir()).find("ret;") != std::string::npos;
  std::printf("Warpsmith %s: rms_norm is %s\n", warpsmith_version(), is_right ? "right" : "wrong");
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
