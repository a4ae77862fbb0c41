"""Inputs and references for the other CUDA programs."""

import math

import numpy as np
from compilers import from_nvcc
from launches import Case, expected, given, integers, normal
from numpy.random import Generator

FIBONACCI = (0, 1, 1, 2, 3, 5, 8, 13, 21)
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19)
WEIGHTS = (3, -1, 4, -1, 5, -9, 2, 6)
HAS_PREFIX = 2


def look_back_scan(rng: Generator) -> Case:
    x = integers(rng, 12, 128)
    tiles = np.column_stack([np.full(12, HAS_PREFIX), x.sum(1), x.sum(1).cumsum()])
    state = [expected("tiles", tiles, fill=0), expected("tickets", np.array([12]), fill=0)]
    buffers = [given("in", x), expected("out", x.cumsum()), *state]
    return Case(from_nvcc("look_back_scan", 128), [12], [*buffers])


def last_block_sum(rng: Generator) -> Case:
    x = np.abs(normal(rng, "f32", 3000))
    partials = np.bincount(np.arange(x.size) // 128 % 10, weights=x)
    buffers = [
        given("in", x, "f32"),
        expected("partials", partials, "f32", rtol=2e-6),
        expected("done", np.array([0]), fill=0),
        expected("out", np.array([x.sum()]), "f32", rtol=2e-6),
    ]
    return Case(from_nvcc("last_block_sum", 128), [10], [*buffers, {"s32": x.size}])


def grid_barrier(rng: Generator) -> Case:
    x = integers(rng, 8 * 64)
    a = 3 * x + 1
    b = a - 2 * a[::-1]
    outputs = [expected("a", b + np.roll(b, -100)), expected("b", b)]
    arrivals = expected("arrivals", np.array([16]), fill=0)
    return Case(from_nvcc("grid_barrier", 64), [8], [given("in", x), *outputs, arrivals])


def call_results(x: int) -> list[int]:
    operand = 6 * PRIMES[x % 8]
    digits = str(x)
    return [
        FIBONACCI[x % 9],
        (x - operand, x * operand, math.gcd(x, operand))[x % 3],
        100 * len(digits) + sum(map(int, digits)),
        int(digits[::-1]),
        sum(WEIGHTS[i] * x + PRIMES[i] for i in range(x % 7 + 1)) + WEIGHTS[x % 5],
    ]


def device_calls(rng: Generator) -> Case:
    # Numbers of every length make the loop over the digits diverge.
    x = rng.integers(1, 10 ** rng.integers(1, 7, 128))
    out = expected("out", np.array([call_results(int(value)) for value in x]))
    return Case(from_nvcc("device_calls", 64), [2], [given("in", x), out])


def debug_calls(rng: Generator) -> Case:
    x = integers(rng, 2, 48, 5)
    ordered = np.sort(x)
    summaries = np.stack([ordered[..., 2], ordered[..., 4] - ordered[..., 0]], axis=-1)
    out = expected("out", summaries[:, ::-1])
    return Case(from_nvcc("debug_calls", 48, debug=True), [2], [given("in", x), out])


def barrier_copy(rng: Generator, target: str) -> Case:
    x = integers(rng, 2, 3, 256)
    out = expected("out", x[..., ::-1])
    return Case(from_nvcc("barrier_copy", 128, target), [2], [given("in", x), out, {"s32": 3}])


def barrier_copy_sm80(rng: Generator) -> Case:
    return barrier_copy(rng, "sm_80")


def barrier_copy_sm90(rng: Generator) -> Case:
    return barrier_copy(rng, "sm_90a")


def pipeline_copy_sm80(rng: Generator) -> Case:
    x = integers(rng, 2, 7, 128)
    out = expected("out", x.sum(1)[:, ::-1])
    return Case(from_nvcc("pipeline_copy", 128, "sm_80"), [2], [given("in", x), out, {"s32": 7}])


def cluster_histogram(rng: Generator) -> Case:
    x = rng.integers(0, 256, 4000)
    buffers = [given("in", x, "u8"), expected("totals", np.bincount(x, minlength=256), fill=0)]
    kernel = from_nvcc("cluster_histogram", 128, shared_bytes=64 * 4)
    return Case(kernel, [8], [*buffers, {"s32": x.size}], cluster=[4])


def group_tiles(rng: Generator) -> Case:
    x = integers(rng, 6, 32)
    same_key = x[:, :, None] % 4 == x[:, None, :] % 4
    outputs = [
        expected("sums", x.sum(1).repeat(32)),
        expected("maxima", x.reshape(-1, 8).max(1).repeat(8)),
        expected("peers", (same_key * 2 ** np.arange(32)).sum(2), "u32"),
        expected("peer_sums", (same_key * x[:, None, :]).sum(2)),
    ]
    return Case(from_nvcc("group_tiles", 96), [2], [given("in", x), *outputs])


def mma_gemm_sm80(rng: Generator) -> Case:
    a = normal(rng, "f16", 64, 160)
    b = normal(rng, "f16", 160, 96)
    c = expected("c", a @ b, "f32", rtol=1e-5, atol=2e-4)
    buffers = [given("a", a, "f16"), given("b", b, "f16"), c]
    return Case(from_nvcc("mma_gemm", 128, "sm_80"), [3, 2], [*buffers, {"s32": 96}, {"s32": 160}])


def wmma_gemm(rng: Generator) -> Case:
    a = normal(rng, "f16", 32, 64)
    b = normal(rng, "f16", 64, 48)
    c = normal(rng, "f32", 32, 48)
    d = expected("d", a @ b + c / 2, "f32", rtol=1e-5, atol=1e-4)
    buffers = [given("a", a, "f16"), given("b", b.T, "f16"), given("c", c, "f32"), d]
    return Case(from_nvcc("wmma_gemm", 96), [2], [*buffers, {"s32": 48}, {"s32": 64}])


CASES = (
    look_back_scan,
    last_block_sum,
    grid_barrier,
    device_calls,
    debug_calls,
    barrier_copy_sm80,
    barrier_copy_sm90,
    pipeline_copy_sm80,
    cluster_histogram,
    group_tiles,
    mma_gemm_sm80,
    wmma_gemm,
)
