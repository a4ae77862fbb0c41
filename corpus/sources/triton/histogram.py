# A histogram made of ballots.
# Build: triton sm_86
import triton
import triton.language as tl

PARAMETER_TYPES = ["*i32", "*i32"]


@triton.jit
def kernel(x, counts):
    tl.store(counts + tl.arange(0, 32), tl.histogram(tl.load(x + tl.arange(0, 256)), 32))
