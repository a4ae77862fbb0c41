# One tile of a tf32 product, through block pointers.
# Build: triton sm_86
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp32", "*fp32", "i32"]


@triton.jit
def kernel(a, c, n):
    source = tl.make_block_ptr(a, (n, n), (n, 1), (0, 0), (32, 32), (1, 0))
    target = tl.make_block_ptr(c, (n, n), (n, 1), (0, 0), (32, 32), (1, 0))
    tile = tl.load(source, boundary_check=(0, 1), padding_option="zero")
    tl.store(target, tl.dot(tile, tile, input_precision="tf32"), boundary_check=(0, 1))
