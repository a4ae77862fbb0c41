"""Inputs and references for the Triton programs."""

import numpy as np
from compilers import from_triton
from launches import Case, expected, given, normal
from numpy.random import Generator


def layer_norm(rng: Generator) -> Case:
    width = 400
    epsilon = 1e-5
    x = normal(rng, "f32", 6, width)
    weight, bias = normal(rng, "f32", 2, width)
    scaled = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + epsilon)
    inputs = [given("x", x, "f32"), given("weight", weight, "f32"), given("bias", bias, "f32")]
    out = expected("out", scaled * weight + bias, "f32", rtol=1e-5, atol=1e-5)
    return Case(from_triton("layer_norm"), [6], [*inputs, out, {"s32": width}, {"f32": epsilon}])


def split_k(rng: Generator) -> Case:
    # With integers, the order of the atomics cannot show in the result.
    a = rng.integers(-128, 128, (32, 256))
    b = rng.integers(-128, 128, (256, 32))
    buffers = [given("a", a, "s8"), given("b", b.T, "s8"), expected("c", a @ b, fill=0)]
    return Case(from_triton("split_k"), [4], [*buffers, {"s32": 256}])


def matmul(rng: Generator, sm: int) -> Case:
    a = normal(rng, "bf16", 64, 224)
    b = normal(rng, "bf16", 224, 128)
    # A sum near a tie may round to the neighboring bf16.
    c = expected("c", a @ b, "bf16", rtol=2**-7, atol=1e-3)
    buffers = [given("a", a, "bf16"), given("b", b, "bf16"), c]
    return Case(from_triton("matmul", sm), [2, 1], [*buffers, {"s32": 128}, {"s32": 224}])


def matmul_sm80(rng: Generator) -> Case:
    return matmul(rng, 80)


def matmul_sm90(rng: Generator) -> Case:
    return matmul(rng, 90)


def causal_attention(rng: Generator) -> Case:
    scale = 0.1875
    q, k, v = normal(rng, "f16", 3, 256, 32)
    weights = np.tril(np.exp(q @ k.T * scale))
    # The kernel rounds the weights to f16.
    out = expected("out", weights @ v / weights.sum(1, keepdims=True), "f16", rtol=2e-3, atol=2e-3)
    inputs = [given("q", q, "f16"), given("k", k, "f16"), given("v", v, "f16")]
    return Case(from_triton("causal_attention"), [4], [*inputs, out, {"f32": scale}])


CASES = (layer_norm, split_k, matmul_sm80, matmul_sm90, causal_attention)
