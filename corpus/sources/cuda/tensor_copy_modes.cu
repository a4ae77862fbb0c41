// Tensor prefetches, im2col, gather and scatter.
// Build: nvcc sm_100a

__global__ void modes(const void* map, unsigned tile, unsigned full, int x, short offset) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(map));
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], 256;" ::"l"(map));
  asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global.tile [%0, {%1, %1}];" ::"l"(map),
               "r"(x));
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%3, %3, %3}], [%2], {%4};" ::"r"(tile),
      "l"(map), "r"(full), "r"(x), "h"(offset));
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%3, 1, 3, 5, 7}], [%2];" ::"r"(tile),
      "l"(map), "r"(full), "r"(x));
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group"
      " [%1, {%2, 0, 2, 4, 6}], [%0];" ::"r"(tile),
      "l"(map), "r"(x));
}
