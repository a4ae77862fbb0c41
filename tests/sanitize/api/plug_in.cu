// A shared library that launches as it is loaded, and again as it is unloaded.
#include <cstdlib>

namespace {

__device__ int offset;

__global__ void set_offset(int value) {
  offset = value;
}

__global__ void store_square(int* out, int value) {
  *out = value * value + offset - 7;
}

struct Lifetime {
  Lifetime() { set_offset<<<1, 1>>>(7); }
  ~Lifetime() {
    set_offset<<<1, 1>>>(8);
    int value = 0;
    cudaMemcpyFromSymbol(&value, offset, sizeof value);
    if (value != 8) {
      std::abort();
    }
  }
} lifetime;

}  // namespace

extern "C" void square(int* out, int value) {
  store_square<<<1, 1>>>(out, value);
}
