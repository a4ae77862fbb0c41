// A vector load starts at an element that is not a multiple of four.
#include "planted.cuh"

__global__ void sum_of_four(const int* in, int* out) {
  const int4 four = *reinterpret_cast<const int4*>(in);  // The bug.
  *out = four.x + four.y + four.z + four.w;
}

void run(bool is_mended) {
  int* out = allocate<int>(1);
  sum_of_four<<<1, 1>>>(upload(std::vector(8, 1)) + (is_mended ? 4 : 2), out);
  EXPECT(download(out, 1)[0] == 4);
}
