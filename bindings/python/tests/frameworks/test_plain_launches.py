"""Launches with no signature, on the tensors of PyTorch and JAX."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

import warpsmith
from samples import FILTER, SAXPY

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


def add_twice(x, y):
    saxpy = warpsmith.load_module(SAXPY, getattr(y, "device", "cpu")).function("saxpy")
    saxpy(2, x, y, len(x), grid=1, block=32)
    return y


@pytest.mark.parametrize("device", DEVICES)
def test_a_launch_writes_pytorchs_tensors(device):
    x = torch.arange(5.0, device=device)
    assert_close(add_twice(x, torch.ones_like(x)), 2 * x + 1)


@pytest.mark.parametrize("device", DEVICES)
def test_a_variable_takes_a_tensor(device):
    module, y = warpsmith.load_module(FILTER, device), torch.ones(1, device=device)
    module.variable("taps").write(torch.tensor([3.0, 0, 2], device=device)[::2])
    module.function("filter")(y, grid=1, block=1)
    assert (module.variable("calls").read("uint32")[0], y.item()) == (1, 5)


def test_a_gradient_needs_a_function_of_autograd():
    class Twice(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return add_twice(x, torch.zeros_like(x))

        @staticmethod
        def backward(context, dy):
            return add_twice(dy.contiguous(), torch.zeros(len(dy)))

    x = torch.ones(3, requires_grad=True)
    with pytest.raises(warpsmith.InputError, match="no gradient"):
        add_twice(x, torch.zeros(3))
    Twice.apply(x.relu()).sum().backward()
    assert x.grad.tolist() == [2] * 3


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_no_graph_leaves_a_launch_out():
    saxpy = warpsmith.load_module(SAXPY).function("saxpy")

    def model(x):
        y = x + 1
        saxpy(2, x, y, 3, grid=1, block=32)
        return y * 2

    compiled = torch.compile(model, backend="aot_eager")
    for x in torch.randn(2, 3):
        assert_close(compiled(x), 6 * x + 2)
    with pytest.raises(warpsmith.InputError, match="cannot trace"):
        make_fx(model)(x)
    with pytest.raises(warpsmith.InputError, match="resolve_neg"):
        add_twice(torch._neg_view(x), x.clone())


def test_jaxs_arrays_are_only_read():
    saxpy = warpsmith.load_module(SAXPY).function("saxpy")
    x, y = jax.device_put(jnp.ones(3), jax.devices("cpu")[0]), np.zeros(3, "float32")
    saxpy(2, x, y, 3, grid=1, block=32)
    assert list(y) == [2] * 3
    with pytest.raises(warpsmith.KernelFault):
        saxpy(2, y, x, 3, grid=1, block=32)
    with pytest.raises(warpsmith.InputError, match="cannot trace"):
        jax.jit(lambda traced: saxpy(2, traced, y, 3, grid=1, block=32))(x)


def test_numpys_bf16_goes_with_either_frameworks():
    weight = np.arange(8).astype(ml_dtypes.bfloat16)
    assert warpsmith.ops.rms_norm(torch.ones(8).bfloat16(), weight).tolist() == list(range(8))
    assert warpsmith.ops.rms_norm(jnp.ones(8, "bfloat16"), weight).tolist() == list(range(8))
