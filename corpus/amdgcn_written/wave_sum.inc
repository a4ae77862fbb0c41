// Origin: written for this corpus. included.s includes it.
.set sum, 1

.macro wave_sum value
  .irp control, row_shr:1, row_shr:2, row_shr:4, row_shr:8, row_bcast:15, row_bcast:31
    s_nop 1
    v_add_f32_dpp v[\value], v[\value], v[\value] \control bound_ctrl:1
  .endr
.endm
