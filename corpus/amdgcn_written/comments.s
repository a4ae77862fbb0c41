/* Origin: written for this corpus. Comments of each style, in each place. */
# A hash, first on its line.
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a" ; A semicolon, with "a quote
/* Before a label, */ start: /* after it, */ s_nop 0 // and at the end /* unclosed

  v_add_f32 v0, /* within a statement,
     across a line; */ v1,/**/v2


  // Größe, 大小
.section .rodata,"a",@progbits
"a quoted label": .ascii "neither ; nor // nor /* is a comment here\""
.text
  .long 0xbf800000 ; s_nop 0
  s_branch start ; The last line.
