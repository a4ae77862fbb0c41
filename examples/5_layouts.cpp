// Transposes a matrix by way of shared memory, with three layouts for it.
#include <cstdio>
#include <numeric>

#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/tile/operations.hpp"

using namespace warpsmith;
using tile::Layout;

namespace {

constexpr tile::Shape square = {32, 32};
constexpr int threads = 128;

void transpose(tile::Builder& k, const Layout& layout) {
  const Expr m = symbol("m");
  const Expr n = symbol("n");
  const tile::View in = k.input("in", f32, {m, n});
  const tile::View out = k.output("out", f32, {n, m});
  k.grid(ceil_div(n, square.columns), ceil_div(m, square.rows));

  const tile::Tile staged = k.shared(f32, layout);
  tile::copy(k, tile::Scope::block, staged, in.tile(square, k.block_id(1), k.block_id(0)));
  k.barrier();
  // The fragment says which thread takes which element: here, neighbours along a row of `out`.
  const tile::Tile held = k.registers(f32, tile::Fragment::dealt(square, threads, 1));
  tile::copy(k, tile::Scope::block, held, staged.transposed());
  tile::copy(k, tile::Scope::block, out.tile(square, k.block_id(0), k.block_id(1)), held);
}

void run(const Layout& layout) {
  const Device device = Device::cpu();
  const Kernel kernel(device, tile::build("transpose", device.info().target, threads,
                                          [&](tile::Builder& k) { transpose(k, layout); }));
  std::vector<float> numbers(50UL * 70);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  const Buffer in = device.upload(numbers);
  const Buffer out = device.allocate(in.size());
  kernel.launch(device.create_stream(), {in.tensor(f32, {50, 70}), out.tensor(f32, {70, 50})});

  const tile::Fragment readers = tile::Fragment::dealt(square, threads, 1).transposed();
  std::printf("%-26s out[69][1] = %g, passes over the banks: %d\n", to_string(layout).c_str(),
              out.download<float>()[69 * 50 + 1], tile::bank_conflicts(readers, 1, layout, f32));
}

}  // namespace

int main() try {
  const Layout rows = Layout::row_major({32, 32});
  run(rows);
  run(Layout({32, 32}, {33, 1}));  // One more element in each row.
  run(rows.swizzled({5, 0, 5}));   // The row's number flips the column's bits.
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
