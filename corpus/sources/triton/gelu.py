# An activation that calls libdevice, with eviction hints.
# Build: triton sm_90
import triton
import triton.language as tl

PARAMETER_TYPES = ["*bf16", "*bf16"]


@triton.jit
def kernel(x, out):
    at = tl.program_id(0) * 256 + tl.arange(0, 256)
    value = tl.load(x + at, eviction_policy="evict_first").to(tl.float32)
    tl.store(out + at, 0.5 * value * (1 + tl.erf(value * 0.70710678)), cache_modifier=".cs")
