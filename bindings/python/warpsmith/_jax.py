"""The adapter for JAX, over XLA's foreign function interface."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from . import _core
from ._call import (
    DTYPE_NAMES,
    New,
    Pair,
    Scalar,
    Tensor,
    as_tuple,
    checked_gradients,
    dtype_name,
    fresh_bits,
    picked,
    require_own_outputs,
)
from ._errors import InputError
from ._scalars import as_number

_TARGET = "warpsmith_launch"
jax.ffi.register_ffi_target(_TARGET, _core.xla_cpu_handler, platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _core.xla_cuda_handler, platform="CUDA")

_in_flight: dict[int, tuple[Tensor, object]] = {}


def like(tensor: Tensor) -> New:
    return New(tuple(tensor.shape), dtype_name(tensor.dtype))


def _workspace(key: str, tensors: tuple[Tensor, ...], scalars: tuple[Scalar, ...]) -> New:
    """A traced array has no device yet. What serves the GPU serves the CPU device too."""
    device = jax.local_devices()[0]
    is_gpu = device.platform == "gpu"
    kind = _core.DeviceKind.cuda if is_gpu else _core.DeviceKind.cpu
    index = device.local_hardware_id if is_gpu else 0
    shaped = tuple(one if isinstance(one, New) else like(one) for one in tensors)
    return New((_core.workspace_bytes(key, shaped, scalars, kind, index),), "u8")


def _spelled(scalar: Scalar) -> str:
    number = as_number(scalar)
    return repr(float(number) if isinstance(number, float) else number)


def _hold(key: str, end: Tensor) -> None:
    """Keeps a user's kernel until `end`, a result of its call, is ready: XLA runs it later."""
    if isinstance(end, jax.core.Tracer):
        _core.keep_for_good(key)
        return
    for name, (earlier, _) in _in_flight.copy().items():
        if earlier.is_ready():
            _in_flight.pop(name, None)
    _in_flight[id(end)] = (end, _core.owner_of(key))


def _result_type(tensor: Tensor) -> Any:
    shape, dtype = tensor if isinstance(tensor, New) else like(tensor)
    return jax.ShapeDtypeStruct(shape, getattr(jnp, DTYPE_NAMES[dtype]))


def run(
    key: str, tensors: tuple[Tensor, ...], written: int, scalars: tuple[Scalar, ...]
) -> tuple[Tensor, ...]:
    """An array cannot change, so one that is given to be written only starts off a new one."""
    require_own_outputs(tensors, written, jax.Array, "JAX")
    given = len(tensors)
    if _core.takes_workspace(key):
        written |= 1 << given
        tensors += (_workspace(key, tensors, scalars),)
    operands = [tensor for i, tensor in enumerate(tensors) if not written >> i & 1]
    outputs = [tensor for i, tensor in enumerate(tensors) if written >> i & 1]
    aliases = {}
    for index, output in enumerate(outputs):
        if not isinstance(output, New):
            aliases[len(operands)] = index
            operands.append(output)
    is_users = "@" in key
    if is_users:
        outputs.append(New((0,), "u8"))  # Holding it costs no memory, and nobody can donate it.
    call = jax.ffi.ffi_call(
        _TARGET,
        [_result_type(output) for output in outputs],
        has_side_effect=_core.has_variables(key),  # Or XLA would merge and drop calls.
        vmap_method="sequential",
        input_output_aliases=aliases,
    )
    results = call(
        *operands,
        key=key,
        written=np.uint64(written),
        fresh=np.uint64(fresh_bits(tensors)),
        count=np.int64(len(tensors)),
        scalars=" ".join(_spelled(scalar) for scalar in scalars),
    )
    if is_users:
        _hold(key, results[-1])
    unread = iter(results)
    return tuple(next(unread) if written >> i & 1 else one for i, one in enumerate(tensors[:given]))


def with_gradient(
    forward: Callable[..., Any],
    backward: Callable[..., Any],
    tensors: tuple[Tensor | None, ...],
    saved: tuple[int, ...] | None = None,
) -> Any:
    def saving(*inputs: Tensor) -> tuple[Any, tuple[Tensor, ...]]:
        results = forward(*inputs)
        return results, picked(saved, inputs, results)

    def gradients(kept: tuple[Tensor, ...], of_results: Any) -> tuple[Tensor, ...]:
        return tuple(backward(*kept, *as_tuple(of_results)))

    pair = jax.custom_vjp(lambda *inputs: forward(*inputs))  # JAX would pass defaults as inputs.
    pair.defvjp(saving, gradients)
    return pair(*tensors)


def as_constant(tensor: Tensor | None, subject: str) -> Tensor | None:
    if not isinstance(tensor, jax.core.Tracer) or not jnp.issubdtype(tensor.dtype, jnp.floating):
        return tensor

    def refuse(primals: Any, tangents: Any) -> Any:
        raise InputError(f"{subject} gets no gradient; pass it through jax.lax.stop_gradient")

    guarded = jax.custom_jvp(lambda same: same)
    guarded.defjvp(refuse)
    return guarded(tensor)


def with_users_gradient(pair: Pair, tensors: tuple[Tensor, ...]) -> Any:
    """No array changes, and JAX itself refuses a derivative by one that is not an argument."""

    def backward(*given: Tensor) -> tuple[Tensor, ...]:
        return checked_gradients(pair.backward(*given), given[: len(tensors)])

    return with_gradient(pair.forward, backward, tensors)
