# One tile of an integer product, requantized.
# Build: triton sm_80
import triton
import triton.language as tl

PARAMETER_TYPES = ["*i8", "*i8", "*i8", "i32"]


@triton.jit
def kernel(a, b, c, shift):
    at = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    total = tl.dot(tl.load(a + at), tl.load(b + at).T) >> shift
    tl.store(c + at, tl.minimum(tl.maximum(total, -128), 127).to(tl.int8))
