import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, STEP):
        steps = start + tl.arange(0, STEP)
        left = tl.load(a + rows * k + steps[None, :], mask=rows < m, other=0.0)
        right = tl.load(b + steps[:, None] * n + columns, mask=columns < n, other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + columns, total, mask=(rows < m) & (columns < n))


@triton.jit
def matmul_by_tma(a, b, c, k, TILE: tl.constexpr, STEP: tl.constexpr):
    row = tl.program_id(0) * TILE
    column = tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, STEP):
        total = tl.dot(a.load([row, start]), b.load([start, column]), total)
    c.store([row, column], total)


@triton.jit
def causal_attention(q, k, v, out, length, scale, TILE: tl.constexpr, WIDTH: tl.constexpr):
    head = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)[None, :]
    first = tl.program_id(0) * TILE
    rows = first + tl.arange(0, TILE)[:, None]
    queries = tl.load(q + head + rows * WIDTH)
    peak = tl.full((TILE, 1), float("-inf"), tl.float32)
    mass = tl.zeros((TILE, 1), tl.float32)
    total = tl.zeros((TILE, WIDTH), tl.float32)
    for start in range(0, first + TILE, TILE):
        keys = start + tl.arange(0, TILE)
        places = head + keys[:, None] * WIDTH
        scores = tl.dot(queries, tl.load(k + places).T) * scale
        scores = tl.where(keys[None, :] <= rows, scores, float("-inf"))
        higher = tl.maximum(peak, tl.max(scores, 1, keep_dims=True))
        weights, decay = tl.exp(scores - higher), tl.exp(peak - higher)
        mass = mass * decay + tl.sum(weights, 1, keep_dims=True)
        total = tl.dot(weights.to(tl.float16), tl.load(v + places), total * decay)
        peak = higher
    tl.store(out + head + rows * WIDTH, total / mass)


@triton.jit
def fetch(x, places, limit):
    return tl.load(x + places, mask=places < limit, other=0.0)  # The overrun.


@triton.jit
def add_up(x, limit, out, TILE: tl.constexpr, IS_ATOMIC: tl.constexpr):
    places = tl.program_id(0) * TILE + tl.arange(0, TILE)
    part = tl.sum(fetch(x, places, limit))  # The call.
    if IS_ATOMIC:
        tl.atomic_add(out, part)
    else:
        tl.store(out, tl.load(out) + part)  # The race.
