; Origin: clang 22.1.8, sources/hip/tiled_product.hip, gfx90a -O3
	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.amdhsa_code_object_version 6
	.text
	.protected	tiled_product           ; -- Begin function tiled_product
	.globl	tiled_product
	.p2align	8
	.type	tiled_product,@function
tiled_product:                          ; @tiled_product
; %bb.0:
	s_load_dword s8, s[4:5], 0x18
	s_load_dwordx4 s[0:3], s[4:5], 0x0
	s_load_dwordx2 s[6:7], s[4:5], 0x10
	v_lshrrev_b32_e32 v5, 4, v0
	v_and_b32_e32 v4, 15, v0
	s_waitcnt lgkmcnt(0)
	v_mad_u64_u32 v[6:7], s[4:5], s8, v5, v[4:5]
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v7, v1
	s_mov_b32 s4, 16
	s_cmp_lt_u32 s8, 16
	v_lshlrev_b64 v[2:3], 2, v[6:7]
	s_cbranch_scc1 .LBB0_4
; %bb.1:
	v_mov_b32_e32 v0, s3
	v_add_co_u32_e32 v8, vcc, s2, v2
	v_addc_co_u32_e32 v9, vcc, v0, v3, vcc
	global_load_dword v0, v[8:9], off
	v_mov_b32_e32 v7, s1
	v_add_co_u32_e32 v8, vcc, s0, v2
	v_addc_co_u32_e32 v9, vcc, v7, v3, vcc
	global_load_dword v13, v[8:9], off
	v_cvt_f32_u32_e32 v7, s8
	s_movk_i32 s5, 0x44
	v_lshlrev_b32_e32 v9, 2, v4
	v_mov_b32_e32 v12, 0
	v_rcp_iflag_f32_e32 v8, v7
	v_mul_u32_u24_e32 v7, 0x44, v5
	v_mov_b32_e32 v11, s3
	v_mul_f32_e32 v8, 0x4f7ffffe, v8
	v_cvt_u32_f32_e32 v10, v8
	v_mad_u32_u24 v8, v5, s5, v9
	s_sub_i32 s5, 0, s8
	v_or_b32_e32 v9, 0x440, v9
	v_readfirstlane_b32 s9, v10
	s_mul_i32 s5, s5, s9
	s_mul_hi_u32 s5, s9, s5
	s_add_i32 s5, s9, s5
	v_mov_b32_e32 v10, s1
.LBB0_2:                                ; =>This Inner Loop Header: Depth=1
	s_mul_hi_u32 s1, s5, s4
	s_mul_i32 s3, s8, s1
	s_not_b32 s1, s1
	s_mul_i32 s1, s8, s1
	s_sub_i32 s3, s4, s3
	s_add_i32 s1, s4, s1
	s_cmp_ge_u32 s3, s8
	s_cselect_b32 s1, s1, s3
	s_sub_i32 s3, s1, s8
	s_cmp_ge_u32 s1, s8
	s_cselect_b32 s1, s3, s1
	s_waitcnt vmcnt(0)
	ds_write_b32 v8, v13
	ds_write_b32 v8, v0 offset:1088
	v_add_u32_e32 v0, s1, v6
	v_add_u32_e32 v13, s1, v5
	v_lshlrev_b64 v[46:47], 2, v[0:1]
	v_mad_u64_u32 v[48:49], s[10:11], v13, s8, v[4:5]
	v_add_co_u32_e32 v46, vcc, s0, v46
	v_addc_co_u32_e32 v47, vcc, v10, v47, vcc
	v_mov_b32_e32 v49, v1
	s_waitcnt lgkmcnt(0)
	s_barrier
	global_load_dword v13, v[46:47], off
	v_lshlrev_b64 v[46:47], 2, v[48:49]
	v_add_co_u32_e32 v46, vcc, s2, v46
	v_addc_co_u32_e32 v47, vcc, v11, v47, vcc
	ds_read2_b32 v[14:15], v9 offset1:17
	ds_read2_b32 v[16:17], v9 offset0:34 offset1:51
	ds_read2_b32 v[18:19], v9 offset0:68 offset1:85
	ds_read2_b32 v[20:21], v9 offset0:102 offset1:119
	ds_read2_b32 v[22:23], v7 offset1:1
	ds_read2_b32 v[24:25], v7 offset0:2 offset1:3
	ds_read2_b32 v[26:27], v7 offset0:4 offset1:5
	ds_read2_b32 v[28:29], v7 offset0:6 offset1:7
	ds_read2_b32 v[30:31], v9 offset0:136 offset1:153
	ds_read2_b32 v[32:33], v9 offset0:170 offset1:187
	ds_read2_b32 v[34:35], v9 offset0:204 offset1:221
	ds_read2_b32 v[36:37], v9 offset0:238 offset1:255
	ds_read2_b32 v[38:39], v7 offset0:8 offset1:9
	ds_read2_b32 v[40:41], v7 offset0:10 offset1:11
	ds_read2_b32 v[42:43], v7 offset0:12 offset1:13
	ds_read2_b32 v[44:45], v7 offset0:14 offset1:15
	global_load_dword v0, v[46:47], off
	s_waitcnt lgkmcnt(11)
	v_fmac_f32_e32 v12, v22, v14
	v_fmac_f32_e32 v12, v23, v15
	s_waitcnt lgkmcnt(10)
	v_fmac_f32_e32 v12, v24, v16
	s_waitcnt lgkmcnt(9)
	v_pk_mul_f32 v[18:19], v[26:27], v[18:19]
	v_fmac_f32_e32 v12, v25, v17
	v_add_f32_e32 v12, v12, v18
	s_waitcnt lgkmcnt(8)
	v_pk_mul_f32 v[20:21], v[28:29], v[20:21]
	v_add_f32_e32 v12, v12, v19
	v_add_f32_e32 v12, v12, v20
	s_waitcnt lgkmcnt(3)
	v_pk_mul_f32 v[26:27], v[38:39], v[30:31]
	v_add_f32_e32 v12, v12, v21
	v_add_f32_e32 v12, v12, v26
	s_waitcnt lgkmcnt(2)
	v_pk_mul_f32 v[28:29], v[40:41], v[32:33]
	v_add_f32_e32 v12, v12, v27
	v_add_f32_e32 v12, v12, v28
	s_waitcnt lgkmcnt(1)
	v_pk_mul_f32 v[30:31], v[42:43], v[34:35]
	v_add_f32_e32 v12, v12, v29
	v_add_f32_e32 v12, v12, v30
	s_waitcnt lgkmcnt(0)
	v_pk_mul_f32 v[32:33], v[44:45], v[36:37]
	v_add_f32_e32 v12, v12, v31
	s_add_i32 s4, s4, 16
	v_add_f32_e32 v12, v12, v32
	s_cmp_gt_u32 s4, s8
	v_add_f32_e32 v12, v12, v33
	s_barrier
	s_cbranch_scc0 .LBB0_2
; %bb.3:
	v_mov_b32_e32 v1, v12
.LBB0_4:
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v0, s7
	v_add_co_u32_e32 v2, vcc, s6, v2
	v_addc_co_u32_e32 v3, vcc, v0, v3, vcc
	global_store_dword v[2:3], v1, off
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel tiled_product
		.amdhsa_group_segment_fixed_size 2176
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 28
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
		.amdhsa_next_free_vgpr 50
		.amdhsa_next_free_sgpr 12
		.amdhsa_accum_offset 52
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
	.size	tiled_product, .Lfunc_end0-tiled_product
                                        ; -- End function
	.set tiled_product.num_vgpr, 50
	.set tiled_product.num_agpr, 0
	.set tiled_product.numbered_sgpr, 12
	.set tiled_product.num_named_barrier, 0
	.set tiled_product.private_seg_size, 0
	.set tiled_product.uses_vcc, 1
	.set tiled_product.uses_flat_scratch, 0
	.set tiled_product.has_dyn_sized_stack, 0
	.set tiled_product.has_recursion, 0
	.set tiled_product.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 656
; TotalNumSgprs: 16
; NumVgprs: 50
; NumAgprs: 0
; TotalNumVgprs: 50
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 2176 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 6
; NumSGPRsForWavesPerEU: 16
; NumVGPRsForWavesPerEU: 50
; AccumOffset: 52
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 12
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
    .sgpr_count:     16
    .sgpr_spill_count: 0
    .symbol:         tiled_product.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     50
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx90a
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
