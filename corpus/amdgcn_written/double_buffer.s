// Origin: written for this corpus. A pipelined loop whose waits and nops are each the least that serves.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.macro fetch buffer
  global_load_dwordx2 v[\buffer:\buffer+1], v0, s[0:1]
  global_load_dwordx2 v[\buffer+2:\buffer+3], v0, s[2:3]
  v_add_u32 v0, 512, v0
.endm

  fetch 4
next:
  fetch 8
  s_waitcnt vmcnt(2)
  v_mfma_f32_16x16x16_bf16 a[0:3], v[4:5], v[6:7], a[0:3]
  fetch 4
  s_waitcnt vmcnt(2)
  v_mfma_f32_16x16x16_bf16 a[0:3], v[8:9], v[10:11], a[0:3]
  s_sub_u32 s4, s4, 1
  s_cbranch_scc0 next
  s_nop 4
  global_store_dwordx4 v0, a[0:3], s[6:7]
  s_endpgm
