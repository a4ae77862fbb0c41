"""The adapter for JAX, over XLA's foreign function interface."""

import numbers
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from . import _core
from ._call import (
    DTYPE_NAMES,
    TAKES_WORKSPACE,
    New,
    Scalar,
    Tensor,
    as_tuple,
    checked_gradients,
    dtype_name,
    require_own_outputs,
)
from ._errors import InputError

_TARGET = "warpsmith_launch"
jax.ffi.register_ffi_target(_TARGET, _core.xla_cpu_handler, platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _core.xla_cuda_handler, platform="CUDA")


def like(tensor: Tensor) -> New:
    return New(tuple(tensor.shape), dtype_name(tensor.dtype))


def _workspace(key: str, first: Tensor) -> New:
    """A traced array has no device yet. What serves the GPU serves the CPU device too."""
    device = jax.local_devices()[0]
    is_gpu = device.platform == "gpu"
    kind = _core.DeviceKind.cuda if is_gpu else _core.DeviceKind.cpu
    index = device.local_hardware_id if is_gpu else 0
    return New((_core.workspace_bytes(key, *like(first), kind, index),), "u8")


def _spelled(scalar: Scalar) -> str:
    if not isinstance(scalar, numbers.Real):
        raise InputError(f"a scalar must be a number that is known as JAX traces, not {scalar}")
    return repr(int(scalar) if isinstance(scalar, numbers.Integral) else float(scalar))


def _result_type(tensor: Tensor) -> Any:
    shape, dtype = tensor if isinstance(tensor, New) else like(tensor)
    return jax.ShapeDtypeStruct(shape, getattr(jnp, DTYPE_NAMES[dtype]))


def run(
    key: str, tensors: tuple[Tensor, ...], written: int, scalars: tuple[Scalar, ...]
) -> tuple[Tensor, ...]:
    """An array cannot change, so one that is given to be written only starts off a new one."""
    require_own_outputs(tensors, written, jax.Array, "JAX")
    if key in TAKES_WORKSPACE:
        written |= 1 << len(tensors)
        tensors += (_workspace(key, tensors[0]),)
    operands = [tensor for i, tensor in enumerate(tensors) if not written >> i & 1]
    outputs = [tensor for i, tensor in enumerate(tensors) if written >> i & 1]
    aliases = {}
    for index, output in enumerate(outputs):
        if not isinstance(output, New):
            aliases[len(operands)] = index
            operands.append(output)
    call = jax.ffi.ffi_call(
        _TARGET,
        [_result_type(output) for output in outputs],
        vmap_method="sequential",
        input_output_aliases=aliases,
    )
    results = iter(
        call(
            *operands,
            key=key,
            written=np.uint64(written),
            count=np.int64(len(tensors)),
            scalars=" ".join(_spelled(scalar) for scalar in scalars),
        )
    )
    return tuple(next(results) if written >> i & 1 else one for i, one in enumerate(tensors))


def with_gradient(
    forward: Callable[..., Any], backward: Callable[..., Any], tensors: tuple[Tensor, ...]
) -> Any:
    def saving_inputs(*inputs: Tensor) -> tuple[Any, tuple[Tensor, ...]]:
        return forward(*inputs), inputs

    def gradients(inputs: tuple[Tensor, ...], of_results: Any) -> tuple[Tensor, ...]:
        return checked_gradients(backward(*inputs, *as_tuple(of_results)), len(inputs))

    pair = jax.custom_vjp(forward)
    pair.defvjp(saving_inputs, gradients)
    return pair(*tensors)
