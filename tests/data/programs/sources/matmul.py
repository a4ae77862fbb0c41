# C = A B for row-major bf16 matrices, in pipelined tiles of 64x64x32.
import triton
import triton.language as tl

PARAMETER_TYPES = ["*bf16", "*bf16", "*bf16", "i32", "i32"]


@triton.jit
def matmul(a, b, c, width, depth):
    rows = tl.program_id(1) * 64 + tl.arange(0, 64)
    columns = tl.program_id(0) * 64 + tl.arange(0, 64)
    steps = tl.arange(0, 32)
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, depth, 32):
        left = tl.load(a + rows[:, None] * depth + k + steps[None, :])
        right = tl.load(b + (k + steps[:, None]) * width + columns[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * width + columns[None, :], total.to(tl.bfloat16))
