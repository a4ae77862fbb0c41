; Origin: clang 22.1.8, sources/hip/vector_add.hip, gfx942 -O0
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.section	.text._Z5blockv,"axG",@progbits,_Z5blockv,comdat
	.hidden	_Z5blockv                       ; -- Begin function _Z5blockv
	.weak	_Z5blockv
	.p2align	2
	.type	_Z5blockv,@function
_Z5blockv:                              ; @_Z5blockv
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mov_b32 s0, s33
	s_mov_b32 s33, s32
	s_add_i32 s32, s32, 8
	v_mov_b32_e32 v0, s12
	s_mov_b32 s32, s33
	s_mov_b32 s33, s0
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	_Z5blockv, .Lfunc_end0-_Z5blockv
                                        ; -- End function
	.set _Z5blockv.num_vgpr, 1
	.set _Z5blockv.num_agpr, 0
	.set _Z5blockv.numbered_sgpr, 34
	.set _Z5blockv.num_named_barrier, 0
	.set _Z5blockv.private_seg_size, 8
	.set _Z5blockv.uses_vcc, 0
	.set _Z5blockv.uses_flat_scratch, 0
	.set _Z5blockv.has_dyn_sized_stack, 0
	.set _Z5blockv.has_recursion, 0
	.set _Z5blockv.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 32
; TotalNumSgprs: 40
; NumVgprs: 1
; NumAgprs: 0
; TotalNumVgprs: 1
; ScratchSize: 8
; MemoryBound: 0
	.section	.text._Z6threadv,"axG",@progbits,_Z6threadv,comdat
	.hidden	_Z6threadv                      ; -- Begin function _Z6threadv
	.weak	_Z6threadv
	.p2align	2
	.type	_Z6threadv,@function
_Z6threadv:                             ; @_Z6threadv
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mov_b32 s1, s33
	s_mov_b32 s33, s32
	s_add_i32 s32, s32, 8
	s_mov_b32 s0, 0x3ff
	v_and_b32_e64 v0, v31, s0
	s_mov_b32 s32, s33
	s_mov_b32 s33, s1
	s_setpc_b64 s[30:31]
.Lfunc_end1:
	.size	_Z6threadv, .Lfunc_end1-_Z6threadv
                                        ; -- End function
	.set _Z6threadv.num_vgpr, 32
	.set _Z6threadv.num_agpr, 0
	.set _Z6threadv.numbered_sgpr, 34
	.set _Z6threadv.num_named_barrier, 0
	.set _Z6threadv.private_seg_size, 8
	.set _Z6threadv.uses_vcc, 0
	.set _Z6threadv.uses_flat_scratch, 0
	.set _Z6threadv.has_dyn_sized_stack, 0
	.set _Z6threadv.has_recursion, 0
	.set _Z6threadv.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 44
; TotalNumSgprs: 40
; NumVgprs: 32
; NumAgprs: 0
; TotalNumVgprs: 32
; ScratchSize: 8
; MemoryBound: 0
	.section	.text._Z13global_threadv,"axG",@progbits,_Z13global_threadv,comdat
	.hidden	_Z13global_threadv              ; -- Begin function _Z13global_threadv
	.weak	_Z13global_threadv
	.p2align	2
	.type	_Z13global_threadv,@function
_Z13global_threadv:                     ; @_Z13global_threadv
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mov_b32 s0, s33
	s_mov_b32 s33, s32
	s_or_saveexec_b64 s[2:3], -1
	scratch_store_dword off, v40, s33 offset:12 ; 4-byte Folded Spill
	scratch_store_dword off, v41, s33 offset:16 ; 4-byte Folded Spill
	s_mov_b64 exec, s[2:3]
	v_writelane_b32 v40, s0, 2
	s_add_i32 s32, s32, 32
	v_writelane_b32 v40, s30, 0
	v_writelane_b32 v40, s31, 1
	scratch_store_dword off, v31, s33 offset:8 ; 4-byte Folded Spill
                                        ; implicit-def: $vgpr41 : SGPR spill to VGPR lane
	v_writelane_b32 v41, s15, 0
	v_writelane_b32 v41, s14, 1
	v_writelane_b32 v41, s13, 2
	v_writelane_b32 v41, s12, 3
	v_writelane_b32 v41, s10, 4
	s_nop 1
	v_writelane_b32 v41, s11, 5
	v_writelane_b32 v41, s8, 6
	s_nop 1
	v_writelane_b32 v41, s9, 7
	v_writelane_b32 v41, s6, 8
	s_nop 1
	v_writelane_b32 v41, s7, 9
	v_writelane_b32 v41, s4, 10
	s_nop 1
	v_writelane_b32 v41, s5, 11
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, _Z5blockv@rel32@lo+4
	s_addc_u32 s1, s1, _Z5blockv@rel32@hi+12
	s_swappc_b64 s[30:31], s[0:1]
	scratch_load_dword v31, off, s33 offset:8 ; 4-byte Folded Reload
	v_readlane_b32 s4, v41, 10
	v_readlane_b32 s5, v41, 11
	v_readlane_b32 s6, v41, 8
	v_readlane_b32 s7, v41, 9
	v_readlane_b32 s8, v41, 6
	v_readlane_b32 s9, v41, 7
	v_readlane_b32 s10, v41, 4
	v_readlane_b32 s11, v41, 5
	v_readlane_b32 s12, v41, 3
	v_readlane_b32 s13, v41, 2
	v_readlane_b32 s14, v41, 1
	v_readlane_b32 s15, v41, 0
	scratch_store_dword off, v0, s33 offset:4 ; 4-byte Folded Spill
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, _Z6threadv@rel32@lo+4
	s_addc_u32 s1, s1, _Z6threadv@rel32@hi+12
	s_swappc_b64 s[30:31], s[0:1]
	v_mov_b32_e32 v1, v0
	scratch_load_dword v0, off, s33 offset:4 ; 4-byte Folded Reload
	s_mov_b32 s0, 8
	s_waitcnt vmcnt(0)
	v_lshl_add_u32 v0, v0, s0, v1
	v_readlane_b32 s31, v40, 1
	v_readlane_b32 s30, v40, 0
	s_mov_b32 s32, s33
	v_readlane_b32 s0, v40, 2
	s_or_saveexec_b64 s[2:3], -1
	scratch_load_dword v40, off, s33 offset:12 ; 4-byte Folded Reload
	scratch_load_dword v41, off, s33 offset:16 ; 4-byte Folded Reload
	s_mov_b64 exec, s[2:3]
	s_mov_b32 s33, s0
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end2:
	.size	_Z13global_threadv, .Lfunc_end2-_Z13global_threadv
                                        ; -- End function
	.set _Z13global_threadv.num_vgpr, max(42, _Z5blockv.num_vgpr, _Z6threadv.num_vgpr)
	.set _Z13global_threadv.num_agpr, max(0, _Z5blockv.num_agpr, _Z6threadv.num_agpr)
	.set _Z13global_threadv.numbered_sgpr, max(34, _Z5blockv.numbered_sgpr, _Z6threadv.numbered_sgpr)
	.set _Z13global_threadv.num_named_barrier, max(0, _Z5blockv.num_named_barrier, _Z6threadv.num_named_barrier)
	.set _Z13global_threadv.private_seg_size, 32+max(_Z5blockv.private_seg_size, _Z6threadv.private_seg_size)
	.set _Z13global_threadv.uses_vcc, or(1, _Z5blockv.uses_vcc, _Z6threadv.uses_vcc)
	.set _Z13global_threadv.uses_flat_scratch, or(0, _Z5blockv.uses_flat_scratch, _Z6threadv.uses_flat_scratch)
	.set _Z13global_threadv.has_dyn_sized_stack, or(0, _Z5blockv.has_dyn_sized_stack, _Z6threadv.has_dyn_sized_stack)
	.set _Z13global_threadv.has_recursion, or(1, _Z5blockv.has_recursion, _Z6threadv.has_recursion)
	.set _Z13global_threadv.has_indirect_call, or(0, _Z5blockv.has_indirect_call, _Z6threadv.has_indirect_call)
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 436
; TotalNumSgprs: 40
; NumVgprs: 42
; NumAgprs: 0
; TotalNumVgprs: 42
; ScratchSize: 40
; MemoryBound: 0
	.text
	.protected	vector_add              ; -- Begin function vector_add
	.globl	vector_add
	.p2align	8
	.type	vector_add,@function
vector_add:                             ; @vector_add
; %bb.0:
	s_mov_b32 s33, 0
	s_mov_b32 s32, 64
	s_mov_b32 s14, s10
	s_mov_b32 s13, s9
	s_mov_b32 s12, s8
	s_mov_b64 s[10:11], s[6:7]
                                        ; implicit-def: $vgpr40 : SGPR spill to VGPR lane
	v_writelane_b32 v40, s4, 0
	s_nop 1
	v_writelane_b32 v40, s5, 1
	s_mov_b64 s[6:7], s[2:3]
	s_mov_b64 s[4:5], s[0:1]
	v_readlane_b32 s0, v40, 0
	v_readlane_b32 s1, v40, 1
	v_mov_b32_e32 v31, v0
	s_load_dwordx2 s[34:35], s[0:1], 0x0
	s_load_dwordx2 s[28:29], s[0:1], 0x8
	s_load_dwordx2 s[24:25], s[0:1], 0x10
	s_load_dword s2, s[0:1], 0x18
	s_mov_b64 s[16:17], 0
	s_mov_b32 s37, s17
	v_writelane_b32 v40, s37, 2
	s_mov_b32 s38, -1
	v_writelane_b32 v40, s38, 3
	s_mov_b32 s9, s33
	s_cmp_lg_u32 s9, s38
	s_mov_b64 s[18:19], src_private_base
	s_mov_b32 s3, s19
	v_writelane_b32 v40, s3, 4
	s_cselect_b32 s8, s3, s37
	s_mov_b32 s36, s16
	v_writelane_b32 v40, s36, 5
	s_cselect_b32 s30, s9, s36
                                        ; kill: def $sgpr30 killed $sgpr30 def $sgpr30_sgpr31
	s_mov_b32 s31, s8
	s_add_i32 s8, s33, 8
	s_mov_b32 s9, s8
	s_cmp_lg_u32 s9, s38
	s_cselect_b32 s8, s3, s37
	s_cselect_b32 s26, s9, s36
                                        ; kill: def $sgpr26 killed $sgpr26 def $sgpr26_sgpr27
	s_mov_b32 s27, s8
	s_add_i32 s8, s33, 16
	s_mov_b32 s9, s8
	s_cmp_lg_u32 s9, s38
	s_cselect_b32 s8, s3, s37
	s_cselect_b32 s22, s9, s36
                                        ; kill: def $sgpr22 killed $sgpr22 def $sgpr22_sgpr23
	s_mov_b32 s23, s8
	s_add_i32 s8, s33, 24
	s_mov_b32 s9, s8
	s_cmp_lg_u32 s9, s38
	s_cselect_b32 s8, s3, s37
	s_cselect_b32 s20, s9, s36
                                        ; kill: def $sgpr20 killed $sgpr20 def $sgpr20_sgpr21
	s_mov_b32 s21, s8
	s_mov_b64 s[8:9], s[20:21]
	v_writelane_b32 v40, s8, 6
	s_nop 1
	v_writelane_b32 v40, s9, 7
	s_add_i32 s8, s33, 32
	s_mov_b32 s9, s8
	s_cmp_lg_u32 s9, s38
	s_cselect_b32 s8, s3, s37
	s_cselect_b32 s18, s9, s36
                                        ; kill: def $sgpr18 killed $sgpr18 def $sgpr18_sgpr19
	s_mov_b32 s19, s8
	s_mov_b64 s[8:9], s[18:19]
	v_writelane_b32 v40, s8, 8
	s_nop 1
	v_writelane_b32 v40, s9, 9
	s_add_i32 s8, s33, 40
	s_mov_b32 s9, s8
	s_cmp_lg_u32 s9, s38
	s_cselect_b32 s8, s3, s37
	s_cselect_b32 s16, s9, s36
                                        ; kill: def $sgpr16 killed $sgpr16 def $sgpr16_sgpr17
	s_mov_b32 s17, s8
	s_mov_b64 s[8:9], s[16:17]
	v_writelane_b32 v40, s8, 10
	s_nop 1
	v_writelane_b32 v40, s9, 11
	s_add_i32 s9, s33, 48
	s_mov_b32 s8, s9
	s_cmp_lg_u32 s8, s38
	s_cselect_b32 s15, s3, s37
	s_cselect_b32 s8, s8, s36
                                        ; kill: def $sgpr8 killed $sgpr8 def $sgpr8_sgpr9
	s_mov_b32 s9, s15
	v_writelane_b32 v40, s8, 12
	s_nop 1
	v_writelane_b32 v40, s9, 13
	s_add_i32 s39, s33, 52
	s_mov_b32 s15, s39
	s_cmp_lg_u32 s15, s38
	s_cselect_b32 s3, s3, s37
	s_cselect_b32 s36, s15, s36
                                        ; kill: def $sgpr36 killed $sgpr36 def $sgpr36_sgpr37
	s_mov_b32 s37, s3
	v_writelane_b32 v40, s36, 14
	s_nop 1
	v_writelane_b32 v40, s37, 15
	v_writelane_b32 v40, s36, 16
	s_nop 1
	v_writelane_b32 v40, s37, 17
	v_mov_b64_e32 v[0:1], s[30:31]
	s_waitcnt lgkmcnt(0)
	v_mov_b64_e32 v[2:3], s[34:35]
	flat_store_dwordx2 v[0:1], v[2:3]
	v_mov_b64_e32 v[0:1], s[30:31]
	flat_load_dwordx2 v[6:7], v[0:1]
	v_mov_b64_e32 v[0:1], s[26:27]
	v_mov_b64_e32 v[2:3], s[28:29]
	flat_store_dwordx2 v[0:1], v[2:3]
	v_mov_b64_e32 v[0:1], s[26:27]
	flat_load_dwordx2 v[4:5], v[0:1]
	v_mov_b64_e32 v[0:1], s[22:23]
	v_mov_b64_e32 v[2:3], s[24:25]
	flat_store_dwordx2 v[0:1], v[2:3]
	v_mov_b64_e32 v[0:1], s[22:23]
	flat_load_dwordx2 v[2:3], v[0:1]
	v_mov_b64_e32 v[0:1], s[20:21]
	s_waitcnt vmcnt(0) lgkmcnt(0)
	flat_store_dwordx2 v[0:1], v[6:7]
	v_mov_b64_e32 v[0:1], s[18:19]
	flat_store_dwordx2 v[0:1], v[4:5]
	v_mov_b64_e32 v[0:1], s[16:17]
	flat_store_dwordx2 v[0:1], v[2:3]
	v_mov_b64_e32 v[0:1], s[8:9]
	v_mov_b32_e32 v2, s2
	flat_store_dword v[0:1], v2
	s_mov_b64 s[8:9], 32
	s_mov_b32 s2, s0
	s_mov_b32 s0, s1
	s_mov_b32 s3, s8
	s_mov_b32 s1, s9
	s_add_u32 s8, s2, s3
	s_addc_u32 s0, s0, s1
                                        ; kill: def $sgpr8 killed $sgpr8 def $sgpr8_sgpr9
	s_mov_b32 s9, s0
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, _Z13global_threadv@rel32@lo+4
	s_addc_u32 s1, s1, _Z13global_threadv@rel32@hi+12
                                        ; implicit-def: $sgpr15
	s_swappc_b64 s[30:31], s[0:1]
	v_readlane_b32 s2, v40, 14
	v_readlane_b32 s3, v40, 15
	v_readlane_b32 s0, v40, 12
	v_readlane_b32 s1, v40, 13
	v_mov_b32_e32 v2, v0
	v_mov_b64_e32 v[0:1], s[2:3]
	flat_store_dword v[0:1], v2
	v_mov_b64_e32 v[0:1], s[2:3]
	flat_load_dword v0, v[0:1]
	v_mov_b64_e32 v[2:3], s[0:1]
	flat_load_dword v1, v[2:3]
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_cmp_lt_u32_e64 s[2:3], v0, v1
	s_mov_b64 s[0:1], exec
	v_writelane_b32 v40, s0, 18
	s_nop 1
	v_writelane_b32 v40, s1, 19
	s_or_saveexec_b64 s[48:49], -1
	v_accvgpr_write_b32 a32, v40            ;  Reload Reuse
	s_mov_b64 exec, s[48:49]
	s_and_b64 s[0:1], s[0:1], s[2:3]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB3_2
; %bb.1:
	s_or_saveexec_b64 s[48:49], -1
	v_accvgpr_read_b32 v40, a32             ;  Reload Reuse
	s_mov_b64 exec, s[48:49]
	v_readlane_b32 s0, v40, 10
	v_readlane_b32 s1, v40, 11
	v_readlane_b32 s2, v40, 8
	v_readlane_b32 s3, v40, 9
	v_readlane_b32 s4, v40, 16
	v_readlane_b32 s5, v40, 17
	v_readlane_b32 s6, v40, 6
	v_readlane_b32 s7, v40, 7
	s_nop 1
	v_mov_b64_e32 v[0:1], s[6:7]
	flat_load_dwordx2 v[0:1], v[0:1]
	v_mov_b64_e32 v[2:3], s[4:5]
	flat_load_dword v2, v[2:3]
	v_mov_b32_e32 v4, 0
                                        ; kill: def $vgpr2 killed $vgpr2 def $vgpr2_vgpr3 killed $exec
	v_mov_b32_e32 v3, v4
	s_mov_b32 s4, 2
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_lshlrev_b64 v[4:5], s4, v[2:3]
	v_lshl_add_u64 v[0:1], v[0:1], 0, v[4:5]
	flat_load_dword v0, v[0:1]
	v_mov_b64_e32 v[2:3], s[2:3]
	flat_load_dwordx2 v[2:3], v[2:3]
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_lshl_add_u64 v[2:3], v[2:3], 0, v[4:5]
	flat_load_dword v1, v[2:3]
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_add_f32_e64 v2, v0, v1
	v_mov_b64_e32 v[0:1], s[0:1]
	flat_load_dwordx2 v[0:1], v[0:1]
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_lshl_add_u64 v[0:1], v[0:1], 0, v[4:5]
	flat_store_dword v[0:1], v2
.LBB3_2:
	s_or_saveexec_b64 s[48:49], -1
	v_accvgpr_read_b32 v40, a32             ;  Reload Reuse
	s_mov_b64 exec, s[48:49]
	v_readlane_b32 s0, v40, 18
	v_readlane_b32 s1, v40, 19
	s_or_b64 exec, exec, s[0:1]
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel vector_add
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 104
		.amdhsa_kernarg_size 288
		.amdhsa_user_sgpr_count 8
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_queue_ptr 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 1
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 1
		.amdhsa_enable_private_segment 1
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 2
		.amdhsa_next_free_vgpr 77
		.amdhsa_next_free_sgpr 50
		.amdhsa_accum_offset 44
		.amdhsa_reserve_vcc 1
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
.Lfunc_end3:
	.size	vector_add, .Lfunc_end3-vector_add
                                        ; -- End function
	.set vector_add.num_vgpr, max(41, _Z13global_threadv.num_vgpr)
	.set vector_add.num_agpr, max(33, _Z13global_threadv.num_agpr)
	.set vector_add.numbered_sgpr, max(50, _Z13global_threadv.numbered_sgpr)
	.set vector_add.num_named_barrier, max(0, _Z13global_threadv.num_named_barrier)
	.set vector_add.private_seg_size, 64+max(_Z13global_threadv.private_seg_size)
	.set vector_add.uses_vcc, or(1, _Z13global_threadv.uses_vcc)
	.set vector_add.uses_flat_scratch, or(0, _Z13global_threadv.uses_flat_scratch)
	.set vector_add.has_dyn_sized_stack, or(0, _Z13global_threadv.has_dyn_sized_stack)
	.set vector_add.has_recursion, or(1, _Z13global_threadv.has_recursion)
	.set vector_add.has_indirect_call, or(0, _Z13global_threadv.has_indirect_call)
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 1080
; TotalNumSgprs: 56
; NumVgprs: 42
; NumAgprs: 33
; TotalNumVgprs: 77
; ScratchSize: 104
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 6
; VGPRBlocks: 9
; NumSGPRsForWavesPerEU: 56
; NumVGPRsForWavesPerEU: 77
; AccumOffset: 44
; Occupancy: 6
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 1
; COMPUTE_PGM_RSRC2:USER_SGPR: 8
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 2
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 10
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 42
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 34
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
	.addrsig_sym _Z13global_threadv
	.addrsig_sym _Z5blockv
	.addrsig_sym _Z6threadv
	.addrsig_sym __hip_cuid_
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     33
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
      - .offset:         32
        .size:           4
        .value_kind:     hidden_block_count_x
      - .offset:         36
        .size:           4
        .value_kind:     hidden_block_count_y
      - .offset:         40
        .size:           4
        .value_kind:     hidden_block_count_z
      - .offset:         44
        .size:           2
        .value_kind:     hidden_group_size_x
      - .offset:         46
        .size:           2
        .value_kind:     hidden_group_size_y
      - .offset:         48
        .size:           2
        .value_kind:     hidden_group_size_z
      - .offset:         50
        .size:           2
        .value_kind:     hidden_remainder_x
      - .offset:         52
        .size:           2
        .value_kind:     hidden_remainder_y
      - .offset:         54
        .size:           2
        .value_kind:     hidden_remainder_z
      - .offset:         72
        .size:           8
        .value_kind:     hidden_global_offset_x
      - .offset:         80
        .size:           8
        .value_kind:     hidden_global_offset_y
      - .offset:         88
        .size:           8
        .value_kind:     hidden_global_offset_z
      - .offset:         96
        .size:           2
        .value_kind:     hidden_grid_dims
      - .offset:         112
        .size:           8
        .value_kind:     hidden_hostcall_buffer
      - .offset:         120
        .size:           8
        .value_kind:     hidden_multigrid_sync_arg
      - .offset:         128
        .size:           8
        .value_kind:     hidden_heap_v1
      - .offset:         136
        .size:           8
        .value_kind:     hidden_default_queue
      - .offset:         144
        .size:           8
        .value_kind:     hidden_completion_action
      - .offset:         232
        .size:           8
        .value_kind:     hidden_queue_ptr
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 288
    .max_flat_workgroup_size: 256
    .name:           vector_add
    .private_segment_fixed_size: 104
    .sgpr_count:     56
    .sgpr_spill_count: 20
    .symbol:         vector_add.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: true
    .vgpr_count:     77
    .vgpr_spill_count: 1
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
