# A 32x32 product of int8 matrices: each block adds a slice of the depth with atomics.
import triton
import triton.language as tl

PARAMETER_TYPES = ["*i8", "*i8", "*i32", "i32"]


@triton.jit
def split_k(a, b, c, depth):
    side = tl.arange(0, 32)
    steps = tl.program_id(0) * 64 + tl.arange(0, 64)
    left = tl.load(a + side[:, None] * depth + steps[None, :])
    right = tl.load(b + side[None, :] * depth + steps[:, None])
    tl.atomic_add(c + side[:, None] * 32 + side[None, :], tl.dot(left, right), sem="relaxed")
