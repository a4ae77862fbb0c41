# A change of layout through shared memory.
# Build: triton sm_90
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp16", "*fp16", "i32"]


@triton.jit
def kernel(x, out, n):
    at = tl.arange(0, 32)[:, None] * n + tl.arange(0, 32)[None, :]
    tl.store(out + at, tl.load(x + at).T)
