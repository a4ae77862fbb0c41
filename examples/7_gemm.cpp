// C = A * B^T, built up in four stages to a pipeline of TMA and wgmma. A block makes one square of
// C. It runs on the device that the first argument names.
#include <cstdio>

#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/tile/operations.hpp"

using namespace warpsmith;
using tile::Scope;
using tile::Tile;

namespace {

constexpr int side = 64;
constexpr tile::Shape square = {side, side};

struct Gemm {
  explicit Gemm(tile::Builder& k)
      : a(k.input("a", bf16, {symbol("M"), symbol("K")}, 16)),
        b(k.input("b", bf16, {symbol("N"), symbol("K")}, 16)),
        down(k.block_id(1)),
        across(k.block_id(0)),
        c(k.output("c", f32, {symbol("M"), symbol("N")}).tile(square, down, across)) {
    k.grid(ceil_div(symbol("N"), side), ceil_div(symbol("M"), side));
  }

  Expr steps(int depth) const { return ceil_div(a.sizes[1], depth); }

  tile::View a;
  tile::View b;
  Expr down;
  Expr across;
  Tile c;
};

// 1. Each thread multiplies for its own elements of C, straight from global memory.
void with_fma(tile::Builder& k) {
  const Gemm gemm(k);
  constexpr tile::Shape slice = {side, 8};
  const Tile sums = tile::accumulator(k, Scope::block, square);
  k.for_(0, gemm.steps(slice.columns), 1, [&](Reg step) {
    tile::mma(k, Scope::block, sums, gemm.a.tile(slice, gemm.down, step),
              gemm.b.tile(slice, gemm.across, step), "fma");
  });
  tile::copy(k, Scope::block, gemm.c, sums);
}

// 2. The block reads each element once, into shared memory, and its warps use the tensor cores.
void with_mma_sync(tile::Builder& k) {
  const Gemm gemm(k);
  const tile::Layout padded({side, side}, {side + 8, 1});
  const Tile a = k.shared(bf16, padded);
  const Tile b = k.shared(bf16, padded);
  const Tile sums = tile::accumulator(k, Scope::block, square);
  k.for_(0, gemm.steps(side), 1, [&](Reg step) {
    tile::copy(k, Scope::block, a, gemm.a.tile(square, gemm.down, step));
    tile::copy(k, Scope::block, b, gemm.b.tile(square, gemm.across, step));
    k.barrier();
    tile::mma(k, Scope::block, sums, a, b);
    k.barrier();
  });
  tile::copy(k, Scope::block, gemm.c, sums);
}

// 3. Nothing passes through registers: cp.async writes shared memory, and wgmma reads it there.
void with_wgmma(tile::Builder& k) {
  const Gemm gemm(k);
  const tile::SharedLayout swizzled(bf16, square, Swizzle::bytes128);
  const Tile a = k.shared(swizzled);
  const Tile b = k.shared(swizzled);
  const Tile sums = tile::accumulator(k, Scope::warpgroup, square);
  k.for_(0, gemm.steps(side), 1, [&](Reg step) {
    tile::copy(k, Scope::block, a, gemm.a.tile(square, gemm.down, step), {"cp.async"});
    tile::copy(k, Scope::block, b, gemm.b.tile(square, gemm.across, step), {"cp.async"});
    k << ptx::cp.async.wait_all();
    k << ptx::fence.proxy.async();
    k.barrier();
    tile::mma(k, Scope::warpgroup, sums, a, b);
    k.barrier();
  });
  tile::copy(k, Scope::warpgroup, gemm.c, sums);
}

// 4. One thread of a second warpgroup has TMA fill a ring, ahead of the first one's wgmma.
void with_tma(tile::Builder& k) {
  constexpr int stages = 3;
  const Gemm gemm(k);
  const tile::SharedLayout swizzled(bf16, square, Swizzle::bytes128);
  const Reg a_map = k.tensor_map(swizzled.map("a"));
  const Reg b_map = k.tensor_map(swizzled.map("b"));
  const Tile a = k.shared(swizzled, stages);
  const Tile b = k.shared(swizzled, stages);
  const ptx::MbarrierRing ring(k.ptx(), stages);
  k.if_(k.thread() == 0, [&] { ring.init(1, 128); });
  k.barrier();

  k.if_(k.thread() == 128, [&] {
    const ptx::MbarrierRing::Cursor at = ring.producer();
    k.for_(0, gemm.a.sizes[1], side, [&](Reg depth) {
      ring.wait_empty(at);
      const Reg full = k.let(ring.full(at.stage));
      k << ptx::mbarrier.arrive.expect_tx.shared.b64(ptx::sink, mem(full), 2 * swizzled.bytes());
      const auto load = [&](const Tile& to, Reg map, const Expr& index) {
        const Reg row = k.let(index * side);
        k << ptx::cp.async.bulk.tensor._2d.shared_cluster.global.mbarrier_complete_tx_bytes(
            k.address(to.stage(at.stage).at(0, 0)), ptx::tensor(map, {depth, row}), mem(full));
      };
      load(a, a_map, gemm.down);
      load(b, b_map, gemm.across);
      ring.advance(at);
    });
  });
  k.if_(k.thread() < 128, [&] {
    const Tile sums = tile::accumulator(k, Scope::warpgroup, square);
    const ptx::MbarrierRing::Cursor at = ring.consumer();
    k.for_(0, gemm.steps(side), 1, [&](Reg) {
      ring.wait_full(at);
      tile::mma(k, Scope::warpgroup, sums, a.stage(at.stage), b.stage(at.stage));
      k << ptx::mbarrier.arrive.shared.b64(ptx::sink, mem(k.let(ring.empty(at.stage))));
      ring.advance(at);
    });
    tile::copy(k, Scope::warpgroup, gemm.c, sums);
  });
}

// Small whole numbers, so that the sums are exact.
int element(int row, int depth) {
  return (row * 7 + depth * depth) % 11 - 5;
}

void run(const Device& device, const char* name, int threads, void (*stage)(tile::Builder&)) {
  constexpr int m = 100;
  constexpr int n = 70;
  constexpr int depth = 264;
  std::vector<double> host(std::size_t{m} * depth);
  for (int i = 0; i < m * depth; ++i) {
    host[i] = element(i / depth, i % depth);
  }
  const Buffer a = device.upload_as(bf16, host);  // B is its first rows.
  const Buffer c = device.allocate(sizeof(float) * m * n);
  Kernel(device, tile::build(name, "sm_90a", threads, stage))
      .launch(device.create_stream(),
              {a.tensor(bf16, {m, depth}), a.tensor(bf16, {n, depth}), c.tensor(f32, {m, n})});

  const std::vector<float> got = c.download<float>();
  int right = 0;
  for (int i = 0; i < m * n; ++i) {
    int sum = 0;
    for (int d = 0; d < depth; ++d) {
      sum += element(i / n, d) * element(i % n, d);
    }
    right += got[i] == static_cast<float>(sum) ? 1 : 0;
  }
  std::printf("%s: %d of %d are right\n", name, right, m * n);
}

}  // namespace

int main(int argc, char** argv) try {
  const Device device = Device::open(argc > 1 ? argv[1] : "cpu");
  run(device, "with_fma", 128, with_fma);
  run(device, "with_mma_sync", 128, with_mma_sync);
  run(device, "with_wgmma", 128, with_wgmma);
  run(device, "with_tma", 256, with_tma);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
