; Origin: clang 22.1.8, sources/hip/division.hip, gfx90a -O3
	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.amdhsa_code_object_version 6
	.text
	.protected	division                ; -- Begin function division
	.globl	division
	.p2align	8
	.type	division,@function
division:                               ; @division
; %bb.0:
	s_load_dwordx8 s[8:15], s[4:5], 0x0
	v_lshlrev_b32_e32 v20, 2, v0
	v_lshlrev_b32_e32 v23, 3, v0
	v_mov_b32_e32 v10, 0
	s_waitcnt lgkmcnt(0)
	global_load_dword v21, v20, s[8:9] offset:1024
	global_load_dword v22, v20, s[8:9]
	global_load_dwordx2 v[6:7], v23, s[10:11] offset:2048
	global_load_dwordx2 v[8:9], v23, s[10:11]
	global_load_dword v18, v20, s[12:13] offset:1024
	global_load_dword v19, v20, s[12:13]
	global_load_dwordx2 v[2:3], v23, s[14:15] offset:2048
	global_load_dwordx2 v[4:5], v23, s[14:15]
	v_mov_b32_e32 v1, s15
	v_add_co_u32_e32 v0, vcc, s14, v23
	v_addc_co_u32_e32 v1, vcc, 0, v1, vcc
	s_waitcnt vmcnt(4)
	v_div_scale_f64 v[12:13], s[0:1], v[6:7], v[6:7], v[8:9]
	s_waitcnt vmcnt(3)
	v_sub_u32_e32 v28, 0, v18
	v_div_scale_f32 v24, s[0:1], v21, v21, v22
	v_rcp_f64_e32 v[16:17], v[12:13]
	v_max_i32_e32 v28, v28, v18
	v_rcp_f32_e32 v29, v24
	v_cvt_f32_u32_e32 v30, v28
	s_waitcnt vmcnt(2)
	v_sub_u32_e32 v27, 0, v19
	v_ashrrev_i32_e32 v26, 31, v19
	v_max_i32_e32 v27, v27, v19
	v_fma_f64 v[18:19], -v[12:13], v[16:17], 1.0
	v_fma_f32 v32, -v24, v29, 1.0
	v_fmac_f64_e32 v[16:17], v[16:17], v[18:19]
	v_rcp_iflag_f32_e32 v30, v30
	v_div_scale_f32 v25, vcc, v22, v21, v22
	v_fmac_f32_e32 v29, v32, v29
	v_fma_f64 v[18:19], -v[12:13], v[16:17], 1.0
	v_div_scale_f64 v[14:15], s[0:1], v[8:9], v[6:7], v[8:9]
	v_mul_f32_e32 v32, v25, v29
	v_fmac_f64_e32 v[16:17], v[16:17], v[18:19]
	v_fma_f32 v33, -v24, v32, v25
	v_mul_f64 v[18:19], v[14:15], v[16:17]
	v_fmac_f32_e32 v32, v33, v29
	v_fma_f64 v[12:13], -v[12:13], v[18:19], v[14:15]
	v_mul_f32_e32 v14, 0x4f7ffffe, v30
	v_fma_f32 v24, -v24, v32, v25
	v_cvt_u32_f32_e32 v14, v14
	v_div_fmas_f32 v15, v24, v29, v32
	s_mov_b64 vcc, s[0:1]
	v_div_fmas_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_sub_u32_e32 v31, 0, v28
	v_div_fixup_f64 v[6:7], v[12:13], v[6:7], v[8:9]
	global_store_dwordx2 v23, v[6:7], s[10:11]
	v_mul_lo_u32 v6, v31, v14
	v_mul_hi_u32 v6, v14, v6
	v_add_u32_e32 v6, v14, v6
	v_mul_hi_u32 v6, v27, v6
	v_mul_lo_u32 v6, v6, v28
	v_sub_u32_e32 v6, v27, v6
	v_sub_u32_e32 v7, v6, v28
	v_cmp_ge_u32_e32 vcc, v6, v28
	v_cndmask_b32_e32 v6, v6, v7, vcc
	v_sub_u32_e32 v7, v6, v28
	v_cmp_ge_u32_e32 vcc, v6, v28
	v_cndmask_b32_e32 v6, v6, v7, vcc
	s_waitcnt vmcnt(1)
	v_or_b32_e32 v11, v5, v3
	v_xor_b32_e32 v6, v6, v26
	v_div_fixup_f32 v15, v15, v21, v22
	v_sub_u32_e32 v6, v6, v26
	v_cmp_ne_u64_e32 vcc, 0, v[10:11]
	global_store_dword v20, v15, s[8:9]
	global_store_dword v20, v6, s[12:13]
                                        ; implicit-def: $vgpr6_vgpr7
	s_and_saveexec_b64 s[0:1], vcc
	s_xor_b64 s[2:3], exec, s[0:1]
	s_cbranch_execnz .LBB0_3
; %bb.1:
	s_andn2_saveexec_b64 s[0:1], s[2:3]
	s_cbranch_execnz .LBB0_4
.LBB0_2:
	s_or_b64 exec, exec, s[0:1]
	global_store_dwordx2 v[0:1], v[6:7], off
	s_endpgm
.LBB0_3:
	v_cvt_f32_u32_e32 v6, v2
	v_cvt_f32_u32_e32 v7, v3
	v_sub_co_u32_e32 v12, vcc, 0, v2
	v_subb_co_u32_e32 v13, vcc, 0, v3, vcc
	v_madmk_f32 v6, v7, 0x4f800000, v6
	v_rcp_f32_e32 v6, v6
	v_mul_f32_e32 v6, 0x5f7ffffc, v6
	v_mul_f32_e32 v7, 0x2f800000, v6
	v_trunc_f32_e32 v7, v7
	v_madmk_f32 v6, v7, 0xcf800000, v6
	v_cvt_u32_f32_e32 v10, v7
	v_cvt_u32_f32_e32 v11, v6
	v_mul_lo_u32 v8, v12, v10
	v_mul_lo_u32 v9, v13, v11
	v_mad_u64_u32 v[6:7], s[0:1], v12, v11, 0
	v_add3_u32 v7, v7, v8, v9
	v_mad_u64_u32 v[8:9], s[0:1], v11, v7, 0
	v_mul_hi_u32 v14, v11, v6
	v_add_co_u32_e32 v14, vcc, v14, v8
	v_addc_co_u32_e32 v15, vcc, 0, v9, vcc
	v_mad_u64_u32 v[8:9], s[0:1], v10, v7, 0
	v_mad_u64_u32 v[6:7], s[0:1], v10, v6, 0
	v_add_co_u32_e32 v6, vcc, v14, v6
	v_addc_co_u32_e32 v6, vcc, v15, v7, vcc
	v_addc_co_u32_e32 v7, vcc, 0, v9, vcc
	v_add_co_u32_e32 v6, vcc, v6, v8
	v_addc_co_u32_e32 v7, vcc, 0, v7, vcc
	v_add_co_u32_e32 v14, vcc, v11, v6
	v_addc_co_u32_e32 v15, vcc, v10, v7, vcc
	v_mul_lo_u32 v8, v12, v15
	v_mul_lo_u32 v9, v13, v14
	v_mad_u64_u32 v[6:7], s[0:1], v12, v14, 0
	v_add3_u32 v7, v7, v8, v9
	v_mad_u64_u32 v[10:11], s[0:1], v15, v6, 0
	v_mad_u64_u32 v[12:13], s[0:1], v14, v7, 0
	v_mul_hi_u32 v6, v14, v6
	v_add_co_u32_e32 v6, vcc, v6, v12
	v_mad_u64_u32 v[8:9], s[0:1], v15, v7, 0
	v_addc_co_u32_e32 v7, vcc, 0, v13, vcc
	v_add_co_u32_e32 v6, vcc, v6, v10
	v_addc_co_u32_e32 v6, vcc, v7, v11, vcc
	v_addc_co_u32_e32 v7, vcc, 0, v9, vcc
	v_add_co_u32_e32 v6, vcc, v6, v8
	v_addc_co_u32_e32 v7, vcc, 0, v7, vcc
	v_add_co_u32_e32 v8, vcc, v14, v6
	v_addc_co_u32_e32 v9, vcc, v15, v7, vcc
	v_mad_u64_u32 v[6:7], s[0:1], v4, v9, 0
	v_mul_hi_u32 v10, v4, v8
	v_add_co_u32_e32 v10, vcc, v10, v6
	v_addc_co_u32_e32 v11, vcc, 0, v7, vcc
	v_mad_u64_u32 v[6:7], s[0:1], v5, v9, 0
	v_mad_u64_u32 v[8:9], s[0:1], v5, v8, 0
	v_add_co_u32_e32 v8, vcc, v10, v8
	v_addc_co_u32_e32 v8, vcc, v11, v9, vcc
	v_addc_co_u32_e32 v7, vcc, 0, v7, vcc
	v_add_co_u32_e32 v8, vcc, v8, v6
	v_addc_co_u32_e32 v9, vcc, 0, v7, vcc
	v_mul_lo_u32 v10, v3, v8
	v_mul_lo_u32 v11, v2, v9
	v_mad_u64_u32 v[6:7], s[0:1], v2, v8, 0
	v_add3_u32 v7, v7, v11, v10
	v_sub_u32_e32 v10, v5, v7
	v_sub_co_u32_e32 v4, vcc, v4, v6
	v_subb_co_u32_e64 v6, s[0:1], v10, v3, vcc
	v_sub_co_u32_e64 v10, s[0:1], v4, v2
	v_subbrev_co_u32_e64 v6, s[0:1], 0, v6, s[0:1]
	v_cmp_ge_u32_e64 s[0:1], v6, v3
	v_cndmask_b32_e64 v11, 0, -1, s[0:1]
	v_cmp_ge_u32_e64 s[0:1], v10, v2
	v_cndmask_b32_e64 v10, 0, -1, s[0:1]
	v_cmp_eq_u32_e64 s[0:1], v6, v3
	v_cndmask_b32_e64 v6, v11, v10, s[0:1]
	v_add_co_u32_e64 v10, s[0:1], 2, v8
	v_subb_co_u32_e32 v5, vcc, v5, v7, vcc
	v_addc_co_u32_e64 v11, s[0:1], 0, v9, s[0:1]
	v_cmp_ge_u32_e32 vcc, v5, v3
	v_add_co_u32_e64 v12, s[0:1], 1, v8
	v_cndmask_b32_e64 v7, 0, -1, vcc
	v_cmp_ge_u32_e32 vcc, v4, v2
	v_addc_co_u32_e64 v13, s[0:1], 0, v9, s[0:1]
	v_cndmask_b32_e64 v2, 0, -1, vcc
	v_cmp_eq_u32_e32 vcc, v5, v3
	v_cmp_ne_u32_e64 s[0:1], 0, v6
	v_cndmask_b32_e32 v2, v7, v2, vcc
	v_cndmask_b32_e64 v6, v13, v11, s[0:1]
	v_cmp_ne_u32_e32 vcc, 0, v2
	v_cndmask_b32_e64 v2, v12, v10, s[0:1]
	v_cndmask_b32_e32 v7, v9, v6, vcc
	v_cndmask_b32_e32 v6, v8, v2, vcc
                                        ; implicit-def: $vgpr2_vgpr3
                                        ; implicit-def: $vgpr4_vgpr5
	s_andn2_saveexec_b64 s[0:1], s[2:3]
	s_cbranch_execz .LBB0_2
.LBB0_4:
	v_cvt_f32_u32_e32 v3, v2
	v_sub_u32_e32 v5, 0, v2
	v_mov_b32_e32 v7, 0
	v_rcp_iflag_f32_e32 v3, v3
	v_mul_f32_e32 v3, 0x4f7ffffe, v3
	v_cvt_u32_f32_e32 v3, v3
	v_mul_lo_u32 v5, v5, v3
	v_mul_hi_u32 v5, v3, v5
	v_add_u32_e32 v3, v3, v5
	v_mul_hi_u32 v3, v4, v3
	v_mul_lo_u32 v5, v3, v2
	v_sub_u32_e32 v4, v4, v5
	v_add_u32_e32 v6, 1, v3
	v_sub_u32_e32 v5, v4, v2
	v_cmp_ge_u32_e32 vcc, v4, v2
	v_cndmask_b32_e32 v4, v4, v5, vcc
	v_cndmask_b32_e32 v3, v3, v6, vcc
	v_add_u32_e32 v5, 1, v3
	v_cmp_ge_u32_e32 vcc, v4, v2
	v_cndmask_b32_e32 v6, v3, v5, vcc
	s_or_b64 exec, exec, s[0:1]
	global_store_dwordx2 v[0:1], v[6:7], off
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel division
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 32
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 34
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 36
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	division, .Lfunc_end0-division
                                        ; -- End function
	.set division.num_vgpr, 34
	.set division.num_agpr, 0
	.set division.numbered_sgpr, 16
	.set division.num_named_barrier, 0
	.set division.private_seg_size, 0
	.set division.uses_vcc, 1
	.set division.uses_flat_scratch, 0
	.set division.has_dyn_sized_stack, 0
	.set division.has_recursion, 0
	.set division.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 1124
; TotalNumSgprs: 20
; NumVgprs: 34
; NumAgprs: 0
; TotalNumVgprs: 34
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 4
; NumSGPRsForWavesPerEU: 20
; NumVGPRsForWavesPerEU: 34
; AccumOffset: 36
; Occupancy: 8
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 8
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.type	__hip_cuid_,@object             ; @__hip_cuid_
	.section	.bss,"aw",@nobits
	.globl	__hip_cuid_
__hip_cuid_:
	.byte	0                               ; 0x0
	.size	__hip_cuid_, 1

	.ident	"Debian clang version 22.1.8 (1~deb12u1)"
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym __hip_cuid_
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         16
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         24
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 32
    .max_flat_workgroup_size: 256
    .name:           division
    .private_segment_fixed_size: 0
    .sgpr_count:     20
    .sgpr_spill_count: 0
    .symbol:         division.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     34
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx90a
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
