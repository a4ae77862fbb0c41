"""Inputs and references for the programs that use one of CUB's collectives."""

import numpy as np
from compilers import from_nvcc
from launches import UNWRITTEN, Case, expected, given, integers
from numpy.random import Generator


def reduce(rng: Generator) -> Case:
    x = integers(rng, 3, 1024)
    outputs = [expected("sums", x.sum(1)), expected("maxima", x.max(1))]
    return Case(from_nvcc("cub_reduce", 256), [3], [given("in", x), *outputs])


def scan(rng: Generator) -> Case:
    x = integers(rng, 2, 1536)
    out = expected("out", x.cumsum(1) - x)
    return Case(from_nvcc("cub_scan", 128), [2], [given("in", x), out, {"s32": 1536}])


def radix_sort(rng: Generator) -> Case:
    # Repeated keys show whether the sort is stable.
    x = rng.choice(rng.integers(-(2**31), 2**31, 300), (2, 512))
    outputs = [expected("sorted", np.sort(x)), expected("order", np.argsort(x, kind="stable"))]
    return Case(from_nvcc("cub_radix_sort", 128), [2], [given("in", x), *outputs])


def load_store(rng: Generator) -> Case:
    count = 1235
    x = integers(rng, 3 * 512)
    sums = x.reshape(-1, 4).cumsum(1).ravel()
    sums[count:] = UNWRITTEN * 0x01010101
    buffers = [given("in", x[:count]), expected("out", sums)]
    return Case(from_nvcc("cub_load_store", 128), [3], [*buffers, {"s32": count}])


def histogram(rng: Generator) -> Case:
    # The skew leaves some bins empty and makes others contended.
    x = rng.integers(0, 64, (3, 3 * 512)).min(0)
    counts = np.bincount(x, minlength=64)
    outputs = [expected(name, counts, fill=0) for name in ("by_sort", "by_atomics")]
    return Case(from_nvcc("cub_histogram", 128), [3], [given("in", x, "u8"), *outputs])


def warp(rng: Generator) -> Case:
    x = integers(rng, 8, 128)
    ordered = np.sort(x)
    scanned = ordered[:, ::4].reshape(-1, 16).cumsum(1)
    outputs = [expected("sorted", ordered), expected("scanned", scanned)]
    return Case(from_nvcc("cub_warp", 128), [2], [given("in", x), *outputs])


CASES = (reduce, scan, radix_sort, load_store, histogram, warp)
