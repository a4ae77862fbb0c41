// Origin: written for this corpus. A whole kernel, with named registers and metadata in flow style.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_code_object_version 5

.set arguments, 0
.set pointers, 4
offset = 0
value = offset + 1

.text
.globl twice
.p2align 8
.type twice,@function
twice:
  s_load_dwordx4 s[pointers:pointers+3], s[arguments:arguments+1], 0
  v_lshlrev_b32 v[offset], 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v[value], v[offset], s[pointers:pointers+1]
  s_waitcnt vmcnt(0)
  v_add_f32 v[value], v[value], v[value]
  global_store_dword v[offset], v[value], s[pointers+2:pointers+3]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel twice
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 16
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
  .amdhsa_accum_offset (.amdgcn.next_free_vgpr + 3) / 4 * 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
- .name: twice
  .symbol: 'twice.kd'  // The descriptor, and not the code.
  .kernarg_segment_size: 16
  .kernarg_segment_align: 8
  .group_segment_fixed_size: 0
  .private_segment_fixed_size: 0
  .wavefront_size: 64
  .sgpr_count: 14
  .vgpr_count: 2
  # One wavefront.
  .max_flat_workgroup_size: 64
  .args:
    - { .name: in, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
    - { .name: out, .offset: 8, .size: 8,
        .value_kind: global_buffer, .address_space: global }
...
.end_amdgpu_metadata
