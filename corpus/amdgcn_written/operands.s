; Origin: written for this corpus. The spellings of registers, numbers and modifiers.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-"

  s_mov_b64 [s2,s3], [exec_lo, exec_hi]
  s_mov_b64 ttmp[4:5] , src_shared_base
  s_mov_b32 s[4], 'a'
  s_movk_i32 s5 0b101
  s_add_u32 s6, 017, -(1 << 4)
  s_and_b32 s7, s7, ~0xFF
  v_fma_f32 v0, -|v1|, neg(abs(v2)), -0.5 clamp mul:2
  v_mul_f32_e32 v3, 1.5e-3, v3
  v_add_f64 v[4:5], abs(s[2:3]), 0x1p1
  v_accvgpr_write_b32 acc1, v6
  v_pk_add_f16 v7, v8, v9 op_sel:[1,0] neg_hi:[0, 1]
  v_mov_b32_dpp v10, v11 quad_perm:[3,2,1,0] row_mask:0xf bank_mask: 0x3 bound_ctrl:1
  v_add_u32_sdwa v12, sext(v13), v14 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:WORD_0
  ds_swizzle_b32 v15, v15 offset:swizzle(SWAP,16)
  buffer_load_dwordx2 v[16:17], v18, s[8:11], 0 offen offset:16 sc0 nt
  s_getreg_b32 s12, hwreg(HW_REG_MODE, 0, 4)
  s_waitcnt vmcnt(0) & lgkmcnt(0)
  s_waitcnt vmcnt(0), expcnt(0)
  s_waitcnt 0xc07f
  s_endpgm
