// Origin: written for this corpus. An included file.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.include "wave_sum.inc"

  v_cvt_f32_u32 v[sum], v0
  wave_sum sum
  s_endpgm
