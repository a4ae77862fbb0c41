# A row softmax.
# Build: triton sm_80
# Build: triton sm_100
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp16", "*fp16", "i32"]


@triton.jit
def kernel(x, out, width):
    column = tl.arange(0, 512)
    at = tl.program_id(0) * width + column
    row = tl.load(x + at, column < width, other=-float("inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, weights / tl.sum(weights, 0), column < width)
