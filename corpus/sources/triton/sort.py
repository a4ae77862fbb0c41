# A sorting network made of shuffles.
# Build: triton sm_80
import triton
import triton.language as tl

PARAMETER_TYPES = ["*i32"]


@triton.jit
def kernel(x):
    at = tl.arange(0, 32)
    tl.store(x + at, tl.sort(tl.load(x + at), descending=True))
