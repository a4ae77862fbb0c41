// Origin: written for this corpus. Sections, data, calls, and symbols that are set late.
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack+"
.amdhsa_code_object_version 4

.rodata
before: .byte 1, -2
.balign 4
  .float 1.5, -0.25
  .asciz "tab\t\"quote\""
  .ascii "\x80\101"

.text
.weak helper
.hidden helper, elsewhere
.type helper,@function
helper:
  v_add_f32_e64 v0, v0, v1
  v_add_f32_e64 v0, -v0, |0.5|
  v_mov_b32 v1, lit(1)
.Lshared_end:
  s_setpc_b64 s[30:31]

.globl first, second, other_name
.set other_name, helper
.set gap, 8
.p2align 8
first:
  s_mov_b32 s8, late
  s_getpc_b64 s[10:11]
.Lhere:
  s_add_u32 s10, s10, .Lfar - .Lhere + gap
  s_add_u32 s12, s10, elsewhere@rel32@lo+4
  s_call_b64 s[30:31], helper
  s_cbranch_scc0 .Lshared_end
.p2align 6
.Lfar:
  .long 0xbf800001
  buffer_load_dword v2, off, s[0:3], 0 offset:4 glc noslc scc
  tbuffer_load_format_x v3, off, s[0:3], dfmt:4, nfmt:7, s9
  s_mov_b32 vcc_hi, flat_scratch_lo
  s_endpgm
.set late, 3
.set gap, 16

.pushsection .data
.p2align 3
table: .quad .Lfar, before + 2
  .fill 3, 2, 0x1234
.popsection

.p2align 8
second:
  s_trap 2

.rodata
.irp name, first, second
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_private_segment_fixed_size 16
    .amdhsa_system_sgpr_workgroup_id_x 0
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 32 + extrasgprs(1, 0, 1)
    .amdhsa_accum_offset 4
    .amdhsa_ieee_mode 0
  .end_amdhsa_kernel
  .short 7
.endr

.amdgpu_metadata
---
amdhsa.version: [1, 1]
amdhsa.printf: ['1:1:4:%d, and more']
amdhsa.kernels:
- {.name: first, .symbol: first.kd, .kernarg_segment_size: 48, .kernarg_segment_align: 16,
   .group_segment_fixed_size: 0, .private_segment_fixed_size: 16, .wavefront_size: 64,
   .sgpr_count: 42, .vgpr_count: 8, .max_flat_workgroup_size: 128, .reqd_workgroup_size: [64, 2, 1],
   .args: [{.name: shape, .offset: 4, .size: 12, .value_kind: by_value, .type_name: 'int[3]'},
           {.offset: 16, .size: 4, .value_kind: dynamic_shared_pointer, .pointee_align: 4},
           {.offset: 24, .size: 8, .value_kind: hidden_global_offset_x}]}
- {.name: Second kernel, .symbol: second.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4,
   .group_segment_fixed_size: 0, .private_segment_fixed_size: 16, .wavefront_size: 64,
   .sgpr_count: 42, .vgpr_count: 8, .max_flat_workgroup_size: 64, .args: []}
...
.end_amdgpu_metadata
