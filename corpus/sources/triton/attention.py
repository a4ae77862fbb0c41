# Attention with an online softmax.
# Build: triton sm_80
# Build: triton sm_90
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp16", "*fp16", "*fp16", "*fp16", "i32"]


@triton.jit
def kernel(q, k, v, out, length):
    feature = tl.arange(0, 32)[None, :]
    query_at = tl.arange(0, 64)[:, None] * 32 + feature
    queries = tl.load(q + query_at)
    peak = tl.full((64,), -float("inf"), tl.float32)
    mass = tl.zeros((64,), tl.float32)
    total = tl.zeros((64, 32), tl.float32)
    for first in range(0, length, 32):
        key_at = (first + tl.arange(0, 32))[:, None] * 32 + feature
        scores = tl.dot(queries, tl.load(k + key_at).T)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp2(scores - new_peak[:, None])
        decay = tl.exp2(peak - new_peak)
        mass = mass * decay + tl.sum(weights, 1)
        total = tl.dot(weights.to(tl.float16), tl.load(v + key_at), total * decay[:, None])
        peak = new_peak
    tl.store(out + query_at, total / mass[:, None])
