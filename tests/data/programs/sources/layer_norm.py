# Layer normalization of f32 rows of at most 512 elements, one row a block.
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp32", "*fp32", "*fp32", "*fp32", "i32", "fp32"]


@triton.jit
def layer_norm(x, weight, bias, out, width, epsilon):
    columns = tl.arange(0, 512)
    inside = columns < width
    offsets = tl.program_id(0) * width + columns
    row = tl.load(x + offsets, mask=inside, other=0.0)
    centered = tl.where(inside, row - tl.sum(row) / width, 0.0)
    normal = centered * tl.rsqrt(tl.sum(centered * centered) / width + epsilon)
    scale = tl.load(weight + columns, mask=inside, other=0.0)
    shift = tl.load(bias + columns, mask=inside, other=0.0)
    tl.store(out + offsets, normal * scale + shift, mask=inside)
