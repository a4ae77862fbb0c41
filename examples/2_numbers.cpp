// Typed values: one source, built for an NVIDIA and an AMD GPU, and run on the CPU device.
#include <cstdio>

#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/tile/builder.hpp"

using namespace warpsmith;

namespace {

void numbers(tile::Builder& k) {
  const Expr x = k.scalar("x", f32);
  const Expr n = k.scalar("n", u32);
  k.printf("  {} is {} in f16, {} in bf16 and {} in e4m3\n",
           {x, cast(f16, x), cast(bf16, x), cast(e4m3, x)});
  k.printf("  n * n wraps around to {}, and widens to {}\n", {n * n, widen(n * n)});

  const Expr folded = cast(s32, -7) / 2;  // Known now, so no instruction computes it.
  k.printf("  -7 / 2 is {}\n", {known(folded).value()});
}

void mixed(tile::Builder& k) {
  k.let(k.scalar("x", f32) + k.thread());
}

}  // namespace

int main() try {
  const Device device = Device::cpu();
  for (const char* target : {"sm_90a", "gfx942"}) {
    std::printf("%s\n", target);
    const Kernel kernel(device, tile::build("numbers", target, 1, numbers));
    kernel.launch(device.create_stream(), {}, {0.1, 100'000});
  }
  try {
    tile::build("mixed", "sm_90a", 1, mixed);
  } catch (const Error& error) {
    std::puts(error.what());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
