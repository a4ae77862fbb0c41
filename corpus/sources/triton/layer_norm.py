# A layer normalization in bf16.
# Build: triton sm_90
import triton
import triton.language as tl

PARAMETER_TYPES = ["*bf16", "*bf16", "*bf16", "fp32"]


@triton.jit
def kernel(x, gain, out, epsilon):
    column = tl.arange(0, 512)
    at = tl.program_id(0) * 512 + column
    row = tl.load(x + at).to(tl.float32)
    centred = row - tl.sum(row, 0) / 512
    scale = tl.rsqrt(tl.sum(centred * centred, 0) / 512 + epsilon)
    tl.store(out + at, centred * scale * tl.load(gain + column))
