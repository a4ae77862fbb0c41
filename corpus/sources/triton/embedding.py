# A gather of rows through 64-bit indices, quantized to fp8.
# Build: triton sm_89
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp16", "*i64", "*fp8e4nv"]


@triton.jit
def kernel(table, tokens, out):
    position = tl.program_id(0) * 8 + tl.arange(0, 8)[:, None]
    feature = tl.arange(0, 128)[None, :]
    rows = tl.load(table + tl.load(tokens + position) * 128 + feature)
    tl.store(out + position * 128 + feature, rows.to(tl.float8e4nv))
