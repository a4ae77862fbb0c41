# A reduction of value and index pairs.
# Build: triton sm_86
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp32", "*i32"]


@triton.jit
def kernel(x, out):
    row = tl.load(x + tl.program_id(0) * 256 + tl.arange(0, 256))
    tl.store(out + tl.program_id(0), tl.argmax(row, 0))
