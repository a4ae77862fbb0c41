"""Finds the adapter for a call's tensors. None imports its framework before the caller has."""

import sys
from typing import Any

from . import _core, _dlpack, _rehearsal
from ._call import Framework, Scalar, Tensor, is_tensor


def framework_of(*tensors: Tensor) -> Framework:
    for tensor in tensors:
        if hasattr(tensor, "__torch_function__"):
            import warpsmith._torch as for_torch

            return for_torch
        if isinstance(tensor, _rehearsal.Placeholder):
            return _rehearsal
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
    if is_eager and _core.launch_if_plain(key, tensors, written, 0, scalars):
        return tensors
    return framework_of(*tensors).run(key, tensors, written, scalars)


def run_present(
    key: str, tensors: tuple[Tensor | None, ...], written: int, scalars: tuple[Scalar, ...]
) -> tuple[Tensor | None, ...]:
    """`run`, where None stands for a tensor that the call leaves out."""
    places = [i for i, tensor in enumerate(tensors) if tensor is not None]
    if len(places) == len(tensors):
        return run(key, tensors, written, scalars)
    bits = sum([(written >> place & 1) << i for i, place in enumerate(places)])
    results = iter(run(key, tuple(tensors[place] for place in places), bits, scalars))
    return tuple(None if tensor is None else next(results) for tensor in tensors)


def _is_number(argument: Any) -> bool:
    if isinstance(argument, (float, int)):
        return True
    if getattr(argument, "ndim", None) == 0 and "torch" in sys.modules:
        return _is_numpys_under_dynamo(argument) or not is_tensor(argument)
    return not is_tensor(argument)


def _is_numpys_under_dynamo(argument: Any) -> bool:
    """torch.compile shows one of NumPy's scalars as an array."""
    torch = sys.modules["torch"]
    return torch.compiler.is_dynamo_compiling() and not isinstance(argument, torch.Tensor)


def split_arguments(arguments: tuple[Any, ...]) -> tuple[tuple[Tensor, ...], tuple[Scalar, ...]]:
    """The tensors, and the numbers that follow them."""
    count = len(arguments)
    while count > 0 and _is_number(arguments[count - 1]):
        count -= 1
    return arguments[:count], arguments[count:]
