; Origin: written for this corpus. Macros: every kind of parameter, pasting, counters and recursion.
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"

.macro load to:req, from:req, offset=0, flags:vararg
  global_load_dword v[\to], v[\from:\from+1], off offset:\offset \flags
.endm

.macro combine op type a b
  v_\op\()_\type v\a, v\a, v[\b]
.endmacro

.macro count_down counter
again_\@:
  s_sub_u32 \counter, \counter, 1
  s_cbranch_scc0 again_\@
.endm

.macro clear first, count
  .if \count == 0
    .exitm
  .endif
  v_mov_b32 v[\first], 0
  clear \first+1, (\count - 1)
.endm

.macro wait counters
  s_waitcnt \counters
.endm

  load 2, 0
  load 3, 0, 4 * 2, glc slc
  load from=0, to=4
  wait "vmcnt(1) lgkmcnt(0)"
  combine add f32 2 3
  wait vmcnt(0)
  combine max, u32, 2, 3 + 1
  count_down s0
  count_down s1
  clear 8, 3

.purgem wait
.altmacro
.macro wait count
  s_waitcnt vmcnt(\count)
.endm
  wait %1+2
.noaltmacro
  s_endpgm
