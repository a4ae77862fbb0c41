# Masked loads and stores.
# Build: triton sm_120
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp32", "*fp32", "*fp32", "i32"]


@triton.jit
def kernel(x, y, out, n):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    inside = at < n
    tl.store(out + at, tl.load(x + at, inside) + tl.load(y + at, inside), inside)
