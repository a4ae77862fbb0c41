// Addresses in initializers, also at unaligned offsets.
// Build: nvcc sm_80
// Build: clang sm_80 -O2

__device__ int cells[8];
__constant__ int origin = 4;
__device__ int* middle = &cells[4];
__device__ const int* constant_origin = &origin;
__device__ const char* names[] = {"north", "south"};

struct Ring {
  Ring* next;
  int value;
};

__device__ Ring ring = {nullptr, 1};
__device__ Ring head = {&ring, 2};

struct __attribute__((packed)) Packed {
  char tag;
  int* cell;
};

__device__ Packed packed = {1, &cells[2]};

__global__ void follow(int i) {
  *middle = *constant_origin + names[i][0] + head.next->value + *packed.cell;
}
