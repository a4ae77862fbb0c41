// Tests and conversions of generic addresses.
// Build: nvcc sm_90
// Build: nvcc sm_80 -G

__constant__ int in_constant;

__device__ __noinline__ int classify(const void* pointer) {
  return __isGlobal(pointer) + 2 * __isShared(pointer) + 4 * __isConstant(pointer) +
         8 * __isLocal(pointer);
}

__global__ void spaces(size_t* out) {
  __shared__ int in_shared;
  int in_local = 0;
  out[0] = classify(out) + classify(&in_shared) + classify(&in_constant) + classify(&in_local);
  out[1] = __cvta_generic_to_shared(&in_shared);
  out[2] = *static_cast<int*>(__cvta_local_to_generic(out[3]));
}
