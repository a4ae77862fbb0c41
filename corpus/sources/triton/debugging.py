# A device print, and a call that is not inlined.
# Build: triton sm_80
import triton
import triton.language as tl

PARAMETER_TYPES = ["*i32", "i32"]


@triton.jit(noinline=True)
def clamp_cell(cell, limit):
    tl.store(cell, tl.minimum(tl.load(cell), limit))


@triton.jit
def kernel(x, limit):
    clamp_cell(x, limit)
    tl.device_print("cell", tl.load(x + tl.arange(0, 128)))
