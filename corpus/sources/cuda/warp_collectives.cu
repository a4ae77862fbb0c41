// Shuffles, votes, matches and warp reductions.
// Build: nvcc sm_80
// Build: clang sm_90 -O2

constexpr unsigned all_lanes = 0xffffffff;

__global__ void collectives(int* io, double* real) {
  const int value = io[threadIdx.x];
  int same = 0;
  io[0] = __shfl_sync(all_lanes, value, 3) + __shfl_up_sync(all_lanes, value, 1, 16);
  real[0] = __shfl_xor_sync(all_lanes, real[1], 4) + __shfl_down_sync(all_lanes, value, 2);
  io[1] = __ballot_sync(__activemask(), value > 0);
  io[2] =
      __all_sync(all_lanes, value) + __any_sync(all_lanes, value) + __uni_sync(all_lanes, value);
  __syncwarp();
  io[3] = __match_any_sync(all_lanes, value) + __match_all_sync(all_lanes, real[2], &same);
  io[4] = __reduce_add_sync(all_lanes, same) + __reduce_min_sync(all_lanes, value);
  io[5] = __reduce_xor_sync(all_lanes, static_cast<unsigned>(value));
}
