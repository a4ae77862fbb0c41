# Random numbers from a counter.
# Build: triton sm_80
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp32", "i32", "fp32"]


@triton.jit
def kernel(x, seed, rate):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    is_kept = tl.rand(seed, at) > rate
    tl.store(x + at, tl.where(is_kept, tl.load(x + at) / (1 - rate), 0.0))
