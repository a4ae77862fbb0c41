# A loop that reduces a matrix of doubles along its rows.
# Build: triton sm_80
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp64", "*fp64", "i32"]


@triton.jit
def kernel(x, out, rows):
    column = tl.arange(0, 32)
    total = tl.zeros((8, 32), tl.float64)
    for first in range(0, rows, 8):
        total += tl.load(x + (first + tl.arange(0, 8))[:, None] * 32 + column[None, :])
    tl.store(out + column, tl.sum(total, 0))
