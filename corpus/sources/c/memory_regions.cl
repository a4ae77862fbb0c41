// OpenCL's address spaces, as attributes of kernel parameters.
// Build: clang sm_75 -O2

constant int taps[3] = {1, -2, 1};

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void filter(global const int* restrict in,
                                                                   constant int* gain,
                                                                   local int* scratch,
                                                                   global int* out) {
  const int i = __nvvm_read_ptx_sreg_tid_x();
  scratch[i] = in[i] * *gain;
  __syncthreads();
  out[i] = scratch[i] * taps[i % 3] + scratch[i + 1];
}
