# A scan of 64-bit integers.
# Build: triton sm_90
import triton
import triton.language as tl

PARAMETER_TYPES = ["*i64"]


@triton.jit
def kernel(x):
    at = tl.arange(0, 256)
    tl.store(x + at, tl.cumsum(tl.load(x + at), 0))
