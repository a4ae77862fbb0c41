; Origin: clang 22.1.8, sources/hip/tiled_product.hip, gfx942 -O3
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.protected	tiled_product           ; -- Begin function tiled_product
	.globl	tiled_product
	.p2align	8
	.type	tiled_product,@function
tiled_product:                          ; @tiled_product
; %bb.0:
	s_load_dword s8, s[0:1], 0x18
	s_load_dwordx4 s[4:7], s[0:1], 0x0
	s_load_dwordx2 s[2:3], s[0:1], 0x10
	v_lshrrev_b32_e32 v5, 4, v0
	v_and_b32_e32 v4, 15, v0
	s_waitcnt lgkmcnt(0)
	v_mad_u64_u32 v[0:1], s[0:1], s8, v5, v[4:5]
	v_mov_b32_e32 v3, 0
	v_mov_b32_e32 v1, v3
	s_cmp_lt_u32 s8, 16
	s_mov_b32 s0, 16
	s_cbranch_scc1 .LBB0_4
; %bb.1:
	v_lshlrev_b64 v[6:7], 2, v[0:1]
	v_lshl_add_u64 v[8:9], s[6:7], 0, v[6:7]
	v_lshl_add_u64 v[6:7], s[4:5], 0, v[6:7]
	global_load_dword v2, v[8:9], off
	global_load_dword v10, v[6:7], off
	v_cvt_f32_u32_e32 v6, s8
	s_movk_i32 s1, 0x44
	v_lshlrev_b32_e32 v8, 2, v4
	v_rcp_iflag_f32_e32 v7, v6
	v_mul_u32_u24_e32 v6, 0x44, v5
	v_mul_f32_e32 v7, 0x4f7ffffe, v7
	v_cvt_u32_f32_e32 v9, v7
	v_mad_u32_u24 v7, v5, s1, v8
	s_sub_i32 s1, 0, s8
	v_or_b32_e32 v8, 0x440, v8
	v_readfirstlane_b32 s9, v9
	s_mul_i32 s1, s1, s9
	s_mul_hi_u32 s1, s9, s1
	s_add_i32 s1, s9, s1
	v_mov_b32_e32 v9, 0
.LBB0_2:                                ; =>This Inner Loop Header: Depth=1
	s_mul_hi_u32 s9, s1, s0
	s_mul_i32 s10, s8, s9
	s_not_b32 s9, s9
	s_mul_i32 s9, s8, s9
	s_sub_i32 s10, s0, s10
	s_add_i32 s9, s0, s9
	s_cmp_ge_u32 s10, s8
	s_cselect_b32 s9, s9, s10
	s_sub_i32 s10, s9, s8
	s_cmp_ge_u32 s9, s8
	s_cselect_b32 s9, s10, s9
	v_add_u32_e32 v44, s9, v5
	v_mad_u64_u32 v[44:45], s[10:11], v44, s8, v[4:5]
	s_waitcnt vmcnt(0)
	ds_write_b32 v7, v10
	ds_write_b32 v7, v2 offset:1088
	v_add_u32_e32 v2, s9, v0
	v_mov_b32_e32 v45, v3
	v_lshl_add_u64 v[10:11], v[2:3], 2, s[4:5]
	v_lshl_add_u64 v[44:45], v[44:45], 2, s[6:7]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read2_b32 v[12:13], v8 offset1:17
	ds_read2_b32 v[14:15], v8 offset0:34 offset1:51
	ds_read2_b32 v[16:17], v8 offset0:68 offset1:85
	ds_read2_b32 v[18:19], v8 offset0:102 offset1:119
	ds_read2_b32 v[20:21], v6 offset1:1
	ds_read2_b32 v[22:23], v6 offset0:2 offset1:3
	ds_read2_b32 v[24:25], v6 offset0:4 offset1:5
	ds_read2_b32 v[26:27], v6 offset0:6 offset1:7
	ds_read2_b32 v[28:29], v8 offset0:136 offset1:153
	ds_read2_b32 v[30:31], v8 offset0:170 offset1:187
	ds_read2_b32 v[32:33], v8 offset0:204 offset1:221
	ds_read2_b32 v[34:35], v8 offset0:238 offset1:255
	ds_read2_b32 v[36:37], v6 offset0:8 offset1:9
	ds_read2_b32 v[38:39], v6 offset0:10 offset1:11
	ds_read2_b32 v[40:41], v6 offset0:12 offset1:13
	ds_read2_b32 v[42:43], v6 offset0:14 offset1:15
	global_load_dword v10, v[10:11], off
	s_waitcnt lgkmcnt(11)
	v_fmac_f32_e32 v9, v20, v12
	global_load_dword v2, v[44:45], off
	v_fmac_f32_e32 v9, v21, v13
	s_waitcnt lgkmcnt(10)
	v_fmac_f32_e32 v9, v22, v14
	s_waitcnt lgkmcnt(9)
	v_pk_mul_f32 v[16:17], v[24:25], v[16:17]
	v_fmac_f32_e32 v9, v23, v15
	v_add_f32_e32 v9, v9, v16
	s_waitcnt lgkmcnt(8)
	v_pk_mul_f32 v[18:19], v[26:27], v[18:19]
	v_add_f32_e32 v9, v9, v17
	v_add_f32_e32 v9, v9, v18
	s_waitcnt lgkmcnt(3)
	v_pk_mul_f32 v[24:25], v[36:37], v[28:29]
	v_add_f32_e32 v9, v9, v19
	v_add_f32_e32 v9, v9, v24
	s_waitcnt lgkmcnt(2)
	v_pk_mul_f32 v[26:27], v[38:39], v[30:31]
	v_add_f32_e32 v9, v9, v25
	v_add_f32_e32 v9, v9, v26
	s_waitcnt lgkmcnt(1)
	v_pk_mul_f32 v[28:29], v[40:41], v[32:33]
	v_add_f32_e32 v9, v9, v27
	v_add_f32_e32 v9, v9, v28
	s_waitcnt lgkmcnt(0)
	v_pk_mul_f32 v[30:31], v[42:43], v[34:35]
	v_add_f32_e32 v9, v9, v29
	s_add_i32 s0, s0, 16
	v_add_f32_e32 v9, v9, v30
	s_cmp_gt_u32 s0, s8
	v_add_f32_e32 v9, v9, v31
	s_barrier
	s_cbranch_scc0 .LBB0_2
; %bb.3:
	v_mov_b32_e32 v3, v9
.LBB0_4:
	v_mov_b32_e32 v4, s2
	v_mov_b32_e32 v5, s3
	v_lshl_add_u64 v[0:1], v[0:1], 2, v[4:5]
	global_store_dword v[0:1], v3, off
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel tiled_product
		.amdhsa_group_segment_fixed_size 2176
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 28
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 46
		.amdhsa_next_free_sgpr 12
		.amdhsa_accum_offset 48
		.amdhsa_reserve_vcc 0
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
	.size	tiled_product, .Lfunc_end0-tiled_product
                                        ; -- End function
	.set tiled_product.num_vgpr, 46
	.set tiled_product.num_agpr, 0
	.set tiled_product.numbered_sgpr, 12
	.set tiled_product.num_named_barrier, 0
	.set tiled_product.private_seg_size, 0
	.set tiled_product.uses_vcc, 0
	.set tiled_product.uses_flat_scratch, 0
	.set tiled_product.has_dyn_sized_stack, 0
	.set tiled_product.has_recursion, 0
	.set tiled_product.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 624
; TotalNumSgprs: 18
; NumVgprs: 46
; NumAgprs: 0
; TotalNumVgprs: 46
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 2176 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 5
; NumSGPRsForWavesPerEU: 18
; NumVGPRsForWavesPerEU: 46
; AccumOffset: 48
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 11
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
      - .offset:         24
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 2176
    .kernarg_segment_align: 8
    .kernarg_segment_size: 28
    .max_flat_workgroup_size: 256
    .name:           tiled_product
    .private_segment_fixed_size: 0
    .sgpr_count:     18
    .sgpr_spill_count: 0
    .symbol:         tiled_product.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     46
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
