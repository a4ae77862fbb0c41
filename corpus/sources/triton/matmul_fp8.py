# One tile of a product of e4m3 by e5m2.
# Build: triton sm_89
# Build: triton sm_90
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp8e4nv", "*fp8e5", "*fp32"]


@triton.jit
def kernel(a, b, c):
    rows = tl.arange(0, 64)[:, None]
    step = tl.arange(0, 32)
    left = tl.load(a + rows * 32 + step[None, :])
    right = tl.load(b + step[:, None] + step[None, :] * 32)
    tl.store(c + rows * 32 + step[None, :], tl.dot(left, right))
