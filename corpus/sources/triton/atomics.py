# Atomics with several types, orders and scopes.
# Build: triton sm_80
# Build: triton sm_90
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp32", "*fp16", "*i32"]


@triton.jit
def kernel(reals, halves, words):
    at = tl.arange(0, 512)
    values = tl.load(reals + 512 + at)
    tl.atomic_add(reals + at, values, sem="relaxed")
    tl.atomic_add(halves + at, values.to(tl.float16))
    tl.atomic_max(words + 1, tl.program_id(0), sem="release", scope="sys")
    while tl.atomic_cas(words, 0, 1) == 1:
        pass
    tl.atomic_xchg(words, 0)
