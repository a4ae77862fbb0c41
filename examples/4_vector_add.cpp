#include <cstdio>

#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/tile/builder.hpp"

using namespace warpsmith;

namespace {

void vector_add(tile::Builder& k) {
  const Expr n = symbol("n");
  const tile::View x = k.input("x", f32, {n});
  const tile::View y = k.input("y", f32, {n});
  const tile::View sum = k.output("sum", f32, {n});
  k.grid(ceil_div(n, k.threads()));
  const Reg i = k.let(k.block_id() * k.threads() + k.thread());
  k.if_(i < x.sizes[0], [&] {
    const Reg first = k.load(x.at({i}));
    k.store(sum.at({i}), first + k.load(y.at({i})));
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const Device device = Device::open(argc > 1 ? argv[1] : "cpu");  // Or cuda, hip, cpu:gfx942.
  const Kernel add(device, tile::build("vector_add", device.info().target, 256, vector_add));
  const Buffer x = device.upload(std::vector(1000, 1.5F));
  const Buffer y = device.upload(std::vector(1000, 2.0F));
  const Buffer sum = device.allocate(x.size());
  add.launch(device.create_stream(),
             {x.tensor(f32, {1000}), y.tensor(f32, {1000}), sum.tensor(f32, {1000})});
  std::printf("sum[999] = %g\n", sum.download<float>()[999]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
