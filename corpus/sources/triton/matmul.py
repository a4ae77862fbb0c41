# A pipelined f16 product: mma.sync, wgmma or tcgen05 by target.
# Build: triton sm_75
# Build: triton sm_80
# Build: triton sm_90
# Build: triton sm_100
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp16", "*fp16", "*fp16", "i32"]


@triton.jit
def kernel(a, b, c, depth):
    side = tl.arange(0, 64)
    step = tl.arange(0, 16)
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, depth, 16):
        left = tl.load(a + side[:, None] * depth + k + step[None, :])
        right = tl.load(b + (k + step[:, None]) * 64 + side[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + side[:, None] * 64 + side[None, :], total)
