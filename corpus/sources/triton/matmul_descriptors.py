# A bf16 product through tensor maps built on the device.
# Build: triton sm_90
# Build: triton sm_100
import triton
import triton.language as tl

PARAMETER_TYPES = ["*bf16", "*bf16", "*bf16", "i32"]


@triton.jit
def kernel(a, b, c, n):
    left = tl.make_tensor_descriptor(a, [n, n], [n, 1], [64, 64])
    right = tl.make_tensor_descriptor(b, [n, n], [n, 1], [64, 64])
    out = tl.make_tensor_descriptor(c, [n, n], [n, 1], [64, 64])
    row = tl.program_id(0) * 64
    column = tl.program_id(1) * 64
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, n, 64):
        total = tl.dot(left.load([row, k]), right.load([column, k]).T, total)
    out.store([row, column], total.to(tl.bfloat16))
