// y = a * x + y, in blocks of 32. With another target in the next line, it serves gfx90a too.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_code_object_version 5

.text
.globl saxpy
.p2align 8
.type saxpy,@function
saxpy:
  s_load_dword s8, s[0:1], 0
  s_load_dwordx4 s[4:7], s[0:1], 8
  s_load_dword s9, s[0:1], 24
  v_lshl_add_u32 v0, s2, 5, v0
  s_waitcnt lgkmcnt(0)
  v_cmp_gt_u32 vcc, s9, v0
  s_and_saveexec_b64 s[10:11], vcc
  s_cbranch_execz .Ldone
  v_lshlrev_b32 v0, 2, v0
  global_load_dword v1, v0, s[4:5]
  global_load_dword v2, v0, s[6:7]
  s_waitcnt vmcnt(0)
  v_fma_f32 v2, s8, v1, v2
  global_store_dword v0, v2, s[6:7]
.Ldone:
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel saxpy
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 28
  .amdhsa_next_free_vgpr 3
  .amdhsa_next_free_sgpr 12
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
- .name: saxpy
  .symbol: saxpy.kd
  .kernarg_segment_size: 28
  .kernarg_segment_align: 8
  .group_segment_fixed_size: 0
  .private_segment_fixed_size: 0
  .wavefront_size: 64
  .sgpr_count: 18
  .vgpr_count: 3
  .max_flat_workgroup_size: 64
  .args:  # Without !str, older assemblers take y and n for booleans.
  - {.name: a, .offset: 0, .size: 4, .value_kind: by_value}
  - {.name: x, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
  - {.name: !str y, .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global}
  - {.name: !str n, .offset: 24, .size: 4, .value_kind: by_value}
...
.end_amdgpu_metadata
