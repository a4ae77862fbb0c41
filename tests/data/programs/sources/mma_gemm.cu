// C = A B for row-major f16 inputs, with ldmatrix, mma.sync and double-buffered cp.async.
#include <cuda_fp16.h>

constexpr int kTile = 32;

// The padding spreads the rows over the banks and keeps them aligned to 16 bytes.
using Tile = half[kTile][kTile + 8];

struct alignas(16) Stage {
  Tile a;
  Tile b;
};

__device__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ void fetch(Tile& tile, const half* source, int stride) {
  const int row = threadIdx.x / 4;
  const int column = threadIdx.x % 4 * 8;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
               :
               : "r"(shared_address(&tile[row][column])),
                 "l"(__cvta_generic_to_global(source + row * stride + column))
               : "memory");
}

__device__ void load(unsigned (&r)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(shared_address(row))
               : "memory");
}

__device__ void load_transposed(unsigned (&r)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(shared_address(row))
               : "memory");
}

__device__ void mma(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ void multiply(float (&sums)[2][4], const Stage& stage, int row, int column) {
  const int lane = threadIdx.x % 32;
  for (int k = 0; k < kTile; k += 16) {
    unsigned a[4];
    unsigned b[4];
    load(a, &stage.a[row + lane % 16][k + lane / 16 * 8]);
    load_transposed(b, &stage.b[k + lane % 16][column + lane / 16 * 8]);
    mma(sums[0], a, b[0], b[1]);
    mma(sums[1], a, b[2], b[3]);
  }
}

__device__ void store(float* corner, int stride, const float (&sums)[4]) {
  const int lane = threadIdx.x % 32;
  for (int i = 0; i < 4; ++i) {
    corner[(lane / 4 + i / 2 * 8) * stride + lane % 4 * 2 + i % 2] = sums[i];
  }
}

extern "C" __global__ void mma_gemm(const half* a, const half* b, float* c, int n, int k) {
  __shared__ Stage stages[2];
  const int top = blockIdx.y * kTile;
  const int left = blockIdx.x * kTile;
  const int row = threadIdx.x / 64 * 16;
  const int column = threadIdx.x / 32 % 2 * 16;
  const auto prefetch = [&](int step) {
    if (step * kTile < k) {
      fetch(stages[step % 2].a, a + top * k + step * kTile, k);
      fetch(stages[step % 2].b, b + step * kTile * n + left, n);
    }
    // The last group is empty, so that every step can wait for all groups but one.
    asm volatile("cp.async.commit_group;" ::: "memory");
  };
  float sums[2][4] = {};
  prefetch(0);
  for (int step = 0; step * kTile < k; ++step) {
    prefetch(step + 1);
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    multiply(sums, stages[step % 2], row, column);
    __syncthreads();  // The next prefetch overwrites this stage.
  }
  float* corner = c + (top + row) * n + left + column;
  store(corner, n, sums[0]);
  store(corner + 8, n, sums[1]);
}
