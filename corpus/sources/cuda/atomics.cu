// The classic atomic functions, at each scope.
// Build: nvcc sm_75
// Build: clang sm_80 -O2

__global__ void integers(int* s, unsigned* u, unsigned long long* wide) {
  s[8] = atomicAdd(s, 1) + atomicSub(s + 1, 2) + atomicMin(s + 2, -3) + atomicExch(s + 3, 4);
  u[8] = atomicInc(u, 9) + atomicDec(u + 1, 9) + atomicCAS(u + 2, 0, 1);
  atomicAnd_block(u + 3, 0xff);
  atomicOr_system(u + 4, 0x100);
  atomicXor(wide, atomicMax(wide + 1, 5ull));
}

__global__ void reals(float* f, double* d) {
  atomicAdd_system(d, atomicAdd(f, 1.5f));
}
