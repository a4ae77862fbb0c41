"""The adapter for NumPy, and for any other library with DLPack."""

import contextlib
import contextvars
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import _core, _ml_dtypes
from ._call import DTYPE_NAMES, New, Pair, Scalar, Tensor, fresh_bits
from ._errors import InputError

_stream: contextvars.ContextVar[int | None] = contextvars.ContextVar("stream", default=None)
chosen_stream = _stream.get


@contextlib.contextmanager
def use_stream(handle: int) -> Iterator[None]:
    """Puts launches on this native stream, for tensors that are neither PyTorch's nor JAX's."""
    token = _stream.set(handle)
    try:
        yield
    finally:
        _stream.reset(token)


def like(tensor: Tensor) -> New:
    return New(*_core.describe(tensor))


def _library_of(tensor: Tensor) -> Any:
    if hasattr(tensor, "__array_namespace__"):
        return tensor.__array_namespace__()
    return sys.modules.get(type(tensor).__module__.partition(".")[0])


def _allocate(new: New, beside: Tensor) -> Tensor:
    library = _library_of(beside)
    if not hasattr(library, "empty"):
        raise InputError(f"cannot allocate a {type(beside).__name__}; pass the output as out=")
    dtype = getattr(library, DTYPE_NAMES.get(new.dtype, new.dtype), None)
    if dtype is None:
        dtype = _ml_dtypes.type_named(new.dtype, library.__name__)
    return library.empty(new.shape, dtype=dtype)


def allocator(new: New) -> Callable[[Tensor], Tensor]:
    """The function that allocates such a tensor beside another."""
    return functools.partial(_allocate, new)


def new_workspace(beside: Tensor, size: int) -> Tensor:
    return _allocate(New((size,), "u8"), beside)


def run(
    key: str, tensors: tuple[Tensor, ...], written: int, scalars: tuple[Scalar, ...]
) -> tuple[Tensor, ...]:
    first = next((tensor for tensor in tensors if not isinstance(tensor, New)), None)
    fresh = fresh_bits(tensors)
    tensors = tuple(_allocate(one, first) if isinstance(one, New) else one for one in tensors)
    _core.launch_and_hold(key, tensors, written, fresh, scalars, _stream.get(), new_workspace)
    return tensors


def with_gradient(
    forward: Callable[..., Any],
    backward: Callable[..., Any],
    tensors: tuple[Tensor | None, ...],
    saved: tuple[int, ...] | None = None,
) -> Any:
    return forward(*tensors)


def as_constant(tensor: Tensor | None, subject: str) -> Tensor | None:
    return tensor


def with_users_gradient(pair: Pair, tensors: tuple[Tensor, ...]) -> Any:
    return pair.forward(*tensors)
