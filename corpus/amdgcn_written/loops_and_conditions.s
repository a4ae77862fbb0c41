// Origin: written for this corpus. Assembly-time loops and conditions.
.amdgcn_target "amdgcn-amd-amdhsa--gfx950"

.set i, 0
.rept 4
  ds_read_b64 v[2 + 2*i : 3 + 2*i], v0 offset:512*i
  .set i, i + 1
.endr
.irp left, 3, 2, 1, 0
  s_waitcnt lgkmcnt(\left)
  v_add_f32 v1, v1, v[8 - 2*\left]
.endr
.irpc n, 456
  s_mov_b32 s\n, \n
.endr

.ifndef unrolled
  .set unrolled, .amdgcn.gfx_generation_minor >= 5
.endif
.if !unrolled
  this is never assembled
.elseif (1 + 2 & 2) == 3 && 1 << 2 * 2 == 8
  v_cvt_pk_bf16_f32 v1, v1, v2
.else
  .error "the precedence is that of GNU as"
.endif
.ifc left, right
  .err
.endif
.ifnb something
  .IFGT i - 3
    S_NOP 1
  .ENDIF
.endif
1:
  s_cbranch_vccz 1f
  s_cbranch_scc1 1b
1: s_endpgm
