"""The GEMMs as the layers of a model, against the frameworks' own results and gradients."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn import functional

import warpsmith
from samples import normal
from warpsmith import ops

TORCH_ACTIVATIONS = {
    None: lambda x: x,
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": functools.partial(functional.gelu, approximate="tanh"),
    "swiglu": lambda x: functional.silu(x[..., :12]) * x[..., 12:],
}
JAX_ACTIVATIONS = {
    None: lambda x: x,
    "relu": jax.nn.relu,
    "gelu": functools.partial(jax.nn.gelu, approximate=False),
    "gelu_tanh": jax.nn.gelu,
    "swiglu": lambda x: jax.nn.silu(x[..., :12]) * x[..., 12:],
}

# The shapes of a, b, addend and bias, and the other keywords.
LAYERS = {
    "vector": ([(16,), (24, 16), (24,), (24,)], {}),
    "rank 4": ([(2, 3, 4, 16), (24, 16), None, (24,)], {"alpha": 0.5}),
    "no rows": ([(2, 0, 16), (24, 16), (2, 0, 24), (24,)], {}),
    "residual": ([(2, 5, 16), (24, 16), (2, 5, 24), None], {"beta": -2.0}),
    "unread addend": ([(5, 16), (24, 16), (5, 24), None], {"beta": 0}),
    "shared addend": ([(2, 5, 16), (24, 16), (2, 1, 24), (1, 24)], {"beta": 0.5}),
    "batches share": ([(2, 5, 16), (2, 24, 16), (5, 24), (24,)], {}),
    "a bias for each batch": ([(2, 5, 16), (2, 24, 16), None, (2, 24)], {}),
    "relu": ([(2, 5, 16), (24, 16), None, (24,)], {"activation": "relu"}),
    "gelu": ([(2, 5, 16), (24, 16), (5, 24), (24,)], {"activation": "gelu", "beta": 0.5}),
    "gelu_tanh": ([(16,), (24, 16), None, None], {"activation": "gelu_tanh", "alpha": 0.25}),
    "swiglu": ([(2, 5, 16), (24, 16), None, (24,)], {"activation": "swiglu", "alpha": 0.25}),
}


def ours(keywords, a, b, addend, bias):
    return ops.gemm(a, b, addend=addend, bias=bias, **keywords)


def theirs(activations, keywords, a, b, addend, bias):
    sums = keywords.get("alpha", 1) * (a @ b.mT)
    if addend is not None:
        sums = sums + keywords.get("beta", 1) * addend
    if bias is not None:
        sums = sums + (bias[..., None, :] if b.ndim == 3 else bias)
    return activations[keywords.get("activation")](sums)


def exact_in_bf16(shape, seed):
    return np.round(normal(*shape, seed=seed) * 16) / 16


def inputs_of(shapes, convert):
    return [shape and convert(exact_in_bf16(shape, seed)) for seed, shape in enumerate(shapes)]


def assert_within_rounding(got, wanted, dtype):
    """Each is rounded once, and so are the terms of its sum."""
    rounding = {"float16": 2**-11, "bfloat16": 2**-8}[dtype]
    for one, right in zip(got, wanted, strict=True):
        assert one.shape == right.shape
        assert_allclose(one, right, rtol=0, atol=3 * rounding * np.abs(right).max(initial=0))


def torch_outcome(function, shapes, dtype):
    inputs = inputs_of(shapes, lambda x: torch.tensor(x, dtype=dtype, requires_grad=True))
    result = function(*inputs)
    dc = torch.tensor(exact_in_bf16(result.shape, 9), dtype=dtype)
    gradients = torch.autograd.grad(result, [one for one in inputs if one is not None], dc)
    return [one.detach().double().numpy() for one in (result, *gradients)]


def check_with_torch(name, dtype, prepare=lambda function: function):
    shapes, keywords = LAYERS[name]
    got = torch_outcome(prepare(lambda *x: ours(keywords, *x)), shapes, getattr(torch, dtype))
    wanted = torch_outcome(lambda *x: theirs(TORCH_ACTIVATIONS, keywords, *x), shapes, torch.double)
    assert_within_rounding(got, wanted, dtype)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_has_pytorchs_gradients(name, dtype):
    check_with_torch(name, dtype)


def compiled(function):
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True, dynamic=True, backend="aot_eager")


@pytest.mark.parametrize("name", ["shared addend", "relu", "gelu", "swiglu"])
def test_a_compiled_layer_has_pytorchs_gradients(name):
    check_with_torch(name, "bfloat16", compiled)


@pytest.mark.parametrize("prepare", [lambda function: function, compiled])
def test_a_slice_may_be_both_the_input_and_the_residual(prepare):
    def outcome(layer, dtype):
        def of_first_tokens(x, weight):
            first = x[:, :3]
            return layer(first, weight, first)

        return torch_outcome(of_first_tokens, [(2, 5, 16), (16, 16)], dtype)

    got = outcome(prepare(lambda x, w, residual: ops.gemm(x, w, addend=residual)), torch.bfloat16)
    wanted = outcome(lambda x, w, residual: x @ w.T + residual, torch.double)
    assert_within_rounding(got, wanted, "bfloat16")


def test_a_residual_may_change_before_the_backward_pass():
    x, residual = torch.ones(2, 8).half().requires_grad_(), torch.ones(2, 2).half()
    c = ops.gemm(x, x.detach(), addend=residual)
    residual.zero_()
    c.sum().backward()
    assert (x.grad == 2).all()


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_has_jaxs_gradients(name):
    shapes, keywords = LAYERS[name]

    def outcome(function, dtype):
        @jax.jit
        def result_and_gradients(*inputs):
            result, pull_back = jax.vjp(function, *inputs)
            return result, pull_back(jnp.asarray(exact_in_bf16(result.shape, 9), dtype))

        arrays = result_and_gradients(*inputs_of(shapes, lambda x: jnp.asarray(x, dtype)))
        return [np.asarray(one, "float64") for one in jax.tree.leaves(arrays)]

    with jax.default_matmul_precision("highest"):
        wanted = outcome(lambda *x: theirs(JAX_ACTIVATIONS, keywords, *x), "float32")
    assert_within_rounding(outcome(lambda *x: ours(keywords, *x), "bfloat16"), wanted, "bfloat16")


def block_scaled_layer():
    """The arguments of a layer whose K and N are no multiples of 128, and its result."""
    a, b = (torch.randn(*rows, 576).to(torch.float8_e4m3fn) for rows in [(2, 7), (200,)])
    a_scales, b_scales, bias = torch.rand(2, 7, 5), torch.rand(2, 5), torch.randn(200)
    real_a = a.double() * a_scales.repeat_interleave(128, -1)[..., :576]
    real_b = b.double() * torch.kron(b_scales, torch.ones(128, 128))[:200, :576]
    return (a, b, a_scales, b_scales, bias), (real_a @ real_b.T + bias).numpy()


def blockwise(a, b, a_scales, b_scales, bias):
    return ops.gemm_fp8_blockwise(a, b, a_scales, b_scales, bias=bias)


@pytest.mark.parametrize("prepare", [lambda function: function, compiled])
def test_block_scales_in_pytorch(prepare):
    (a, b, a_scales, *rest), wanted = block_scaled_layer()
    along_rows = a_scales.permute(2, 0, 1).contiguous().permute(1, 2, 0)
    whole = prepare(blockwise)(a, b, a_scales, *rest)
    first = prepare(blockwise)(a[:, :3], b, along_rows[:, :3], *rest)
    assert whole.dtype == torch.bfloat16
    got = [whole.double().numpy(), first.double().numpy()]
    assert_within_rounding(got, [wanted, wanted[:, :3]], "bfloat16")


def test_block_scales_in_jax():
    tensors, wanted = block_scaled_layer()
    arrays = [jnp.asarray(one.float().numpy(), str(one.dtype).split(".")[1]) for one in tensors]
    got = np.asarray(jax.jit(blockwise)(*arrays), "float64")
    assert_within_rounding([got], [wanted], "bfloat16")


def test_block_scales_get_no_gradient():
    (a, b, a_scales, *rest), _ = block_scaled_layer()
    with pytest.raises(warpsmith.InputError, match="has no gradient"):
        blockwise(a, b, a_scales.requires_grad_(), *rest)
