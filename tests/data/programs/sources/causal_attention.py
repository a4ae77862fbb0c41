# Causal attention for one f16 head of 32 features, with a running softmax over tiles of 64 keys.
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp16", "*fp16", "*fp16", "*fp16", "fp32"]


@triton.jit
def causal_attention(q, k, v, out, scale):
    first = tl.program_id(0) * 64
    rows = first + tl.arange(0, 64)
    features = tl.arange(0, 32)
    queries = tl.load(q + rows[:, None] * 32 + features[None, :])
    peak = tl.full((64,), float("-inf"), tl.float32)
    mass = tl.zeros((64,), tl.float32)
    total = tl.zeros((64, 32), tl.float32)
    for start in range(0, first + 64, 64):
        columns = start + tl.arange(0, 64)
        offsets = columns[:, None] * 32 + features[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + offsets))) * scale
        scores = tl.where(columns[None, :] <= rows[:, None], scores, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp(scores - new_peak[:, None])
        decay = tl.exp(peak - new_peak)
        mass = mass * decay + tl.sum(weights, 1)
        total = tl.dot(weights.to(tl.float16), tl.load(v + offsets), total * decay[:, None])
        peak = new_peak
    tl.store(out + rows[:, None] * 32 + features[None, :], (total / mass[:, None]).to(tl.float16))
