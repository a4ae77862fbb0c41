"""Finds the adapter for a call's tensors. None imports its framework before the caller has."""

import sys
from collections.abc import Callable
from typing import Any

from . import _core, _dlpack
from ._call import Framework, Scalar, Tensor
from ._errors import InputError


def framework_of(*tensors: Tensor) -> Framework:
    for tensor in tensors:
        if hasattr(tensor, "__torch_function__"):
            import warpsmith._torch as for_torch

            return for_torch
    jax = sys.modules.get("jax")
    if jax is not None and any(isinstance(tensor, jax.Array) for tensor in tensors):
        import warpsmith._jax as for_jax

        return for_jax
    return _dlpack


def run(
    key: str, tensors: tuple[Tensor, ...], written: int, scalars: tuple[Scalar, ...]
) -> tuple[Tensor, ...]:
    """`Framework.run`, by a short way for PyTorch's eager calls that have their outputs."""
    torch = sys.modules.get("torch")
    is_eager = torch is not None and not torch.compiler.is_dynamo_compiling()
    if is_eager and _core.launch_if_plain(key, tensors, written, scalars):
        return tensors
    return framework_of(*tensors).run(key, tensors, written, scalars)


def split_arguments(arguments: tuple[Any, ...]) -> tuple[tuple[Tensor, ...], tuple[Scalar, ...]]:
    """The tensors, and the numbers that follow them."""
    count = len(arguments)
    while count > 0 and not hasattr(arguments[count - 1], "__dlpack__"):
        if getattr(arguments[count - 1], "aval", None) is not None:  # Traced by JAX.
            break
        count -= 1
    return arguments[:count], arguments[count:]


def differentiable(forward: Callable[..., Any], backward: Callable[..., Any]) -> Callable[..., Any]:
    """Joins two kernels, or two functions that call kernels, for PyTorch's or JAX's autograd.

    The result is called as `forward(*tensors, *numbers, **keywords)` is. Its gradients come from
    `backward(*tensors, *gradients_of_the_results, *numbers, **keywords)`, which gives one for each
    tensor, or None.
    """

    def call(*arguments: Any, **keywords: Any) -> Any:
        if keywords.get("out") is not None:
            raise InputError("out= has no gradient; call the forward kernel itself")
        tensors, numbers = split_arguments(arguments)
        return framework_of(*tensors).with_gradient(
            lambda *given: forward(*given, *numbers, **keywords),
            lambda *given: backward(*given, *numbers, **keywords),
            tensors,
        )

    return call
