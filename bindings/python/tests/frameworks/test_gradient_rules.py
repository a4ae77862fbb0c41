"""The gradient rules serve JAX as they do PyTorch, whose gradients have tests of their own."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch

import warpsmith
from warpsmith import ops


@pytest.mark.parametrize(
    "call, shapes",
    [
        (ops.layer_norm, [(3, 40)]),
        (ops.layer_norm, [(2, 3, 40), (40,), (40,)]),
        (lambda x, bias: ops.layer_norm(x, None, bias), [(3, 40), (40,)]),
        (lambda *given: ops.rms_norm_residual(*given)[1], [(3, 40), (3, 40)]),
        (ops.softmax, [(3, 40)]),
        (ops.swiglu, [(3, 40), (3, 40)]),
        (lambda x: ops.rotary(x, (angles := same_kind(x))[0], angles[1]), [(5, 3, 8)]),
        (lambda x: ops.reduce(x, min=True), [(40,)]),
        (ops.reduce, [(40,)]),
    ],
)
def test_jax_has_the_gradients_that_pytorch_has(call, shapes):
    leaves = [torch.randn(shape, requires_grad=True) for shape in shapes]
    wanted = torch.autograd.grad(call(*leaves).sin().sum(), leaves)
    arrays = [jnp.asarray(leaf.detach()) for leaf in leaves]
    with jax.default_device(jax.devices("cpu")[0]):
        got = jax.jit(jax.grad(lambda given: jnp.sin(call(*given)).sum()))(arrays)
    for mine, reference in zip(got, wanted, strict=True):
        np.testing.assert_allclose(mine, reference, 1e-4, 1e-5)


def same_kind(x):
    """Two tables of angles, in the framework of x."""
    angles = np.linspace(-1, 1, 40, dtype="float32").reshape(2, 5, 4)
    return torch.from_numpy(angles) if isinstance(x, torch.Tensor) else jnp.asarray(angles)


def test_the_angles_get_no_gradient():
    x, cos = jnp.ones((5, 3, 8)), jnp.ones((5, 4))
    with pytest.raises(warpsmith.InputError, match="'sin' gets no gradient"):
        jax.grad(jax.jit(lambda sin: ops.rotary(x, cos, sin).sum()))(cos)
