"""The adapter for PyTorch. A plain eager call goes straight to the kernel, and anything that traces
sees one operator, `warpsmith::launch`, which writes outputs that Python has allocated."""

import contextlib
import ctypes
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import _core, _ml_dtypes
from . import _torch_autograd as autograd
from ._call import DTYPE_NAMES, New, Pair, Scalar, Tensor, fresh_bits, require_own_outputs
from ._errors import InputError
from ._scalars import as_number

_DTYPES = {ours: getattr(torch, theirs, None) for ours, theirs in DTYPE_NAMES.items()}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
_HAS_EXCHANGE_API = (
    type(getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)).__name__ == "PyCapsule"
)


def allocator(new: New) -> Callable[[Tensor], Tensor]:
    """The function that allocates such a tensor beside another."""
    return operator.methodcaller("new_empty", new.shape, dtype=_DTYPES[new.dtype])


def new_workspace(beside: Tensor, size: int) -> Tensor:
    return beside.new_empty(size, dtype=torch.uint8)


if _HAS_EXCHANGE_API:
    _core.serve_torch(torch, new_workspace)


def like(tensor: Tensor) -> New:
    tensor = _as_torch(tensor)
    if tensor.dtype not in _DTYPE_NAMES:
        raise InputError(f"no kernel takes the type {tensor.dtype}")
    return New(tuple(tensor.shape), _DTYPE_NAMES[tensor.dtype])


def _as_torch(tensor: Tensor) -> Tensor:
    if isinstance(tensor, torch.Tensor):
        return tensor
    if not hasattr(tensor, "__dlpack__"):
        raise TypeError(f"expected a tensor with __dlpack__, but got {type(tensor).__name__}")
    if (found := _ml_dtypes.as_bits(tensor)) is not None:
        bits, dtype = found
        return torch.from_dlpack(bits).view(_DTYPES[dtype])
    return torch.from_dlpack(tensor)


def bytes_of(tensor: Tensor) -> bytes:
    packed = tensor.detach().cpu().resolve_conj().resolve_neg().contiguous()
    return ctypes.string_at(packed.data_ptr(), packed.nbytes)


def for_plain_launch(tensor: Tensor) -> Tensor:
    """Such a launch does not say what it writes, so neither autograd nor a tracer can follow it."""
    autograd.require_reverse_mode((tensor,))
    if autograd.needs_gradient((tensor,)):
        raise InputError(
            "a plain launch has no gradient, but a tensor requires one; use torch.no_grad(), or "
            "launch inside a torch.autograd.Function"
        )
    if not torch.compiler.is_dynamo_compiling() and _is_making_graph():
        raise InputError("PyTorch cannot trace a plain launch; give the kernel a signature")
    if tensor.is_neg() or tensor.is_conj():
        raise InputError("a tensor's memory lacks its sign; call resolve_conj() and resolve_neg()")
    return tensor.detach()


def _no_gradient(key: str) -> InputError:
    return InputError(
        f"{key.partition('@')[0]} has no gradient when it is called like this, but a tensor "
        "requires one; use torch.no_grad(), or pass the tensor to warpsmith.differentiable"
    )


def _launch(
    key: str, tensors: tuple[Tensor, ...], written: int, fresh: int, scalars: tuple[Scalar, ...]
) -> None:
    if _HAS_EXCHANGE_API:
        _core.launch(key, tensors, written, fresh, scalars, None, new_workspace)
        return
    first = tensors[0]
    stream = torch.cuda.current_stream(first.device).cuda_stream if first.is_cuda else None
    detached = tuple(tensor.detach() for tensor in tensors)
    _core.launch(key, detached, written, fresh, scalars, stream, new_workspace)


def _operator(
    key: str,
    inputs: Sequence[Tensor],
    outputs: Sequence[Tensor],
    written: int,
    scalars: Sequence[Scalar],
    fresh: int = 0,
) -> None:
    sources = (iter(inputs), iter(outputs))
    tensors = tuple(next(sources[written >> i & 1]) for i in range(len(inputs) + len(outputs)))
    # An exported graph may get other tensors than it was traced with, and often never a backward.
    autograd.require_no_tangent(tensors)
    if autograd.needs_gradient(tensors):
        autograd.refuse_backward(_no_gradient(key), inputs, outputs)
    if written != fresh:
        torch.autograd.graph.increment_version(outputs)
    _launch(key, tensors, written, fresh, tuple(scalars))


def _traced_operator(
    key: str, inputs: Sequence[Tensor], outputs: Sequence[Tensor], *_: Any
) -> None:
    torch.autograd.graph.increment_version(outputs)
    # A saved graph may be traced before its kernel is loaded.
    with contextlib.suppress(InputError):
        _core.keep_for_good(key)


# Inductor pads the rows of what it allocates, and a kernel may need them packed. Before PyTorch 2.8
# an operator can ask only for the order of its strides.
_KEEPS_STRIDES = getattr(torch.Tag, "needs_exact_strides", torch.Tag.needs_fixed_stride_order)

_library = torch.library.Library("warpsmith", "DEF")
_library.define(
    "launch(str key, Tensor[] inputs, Tensor(a!)[] outputs, int written, Scalar[] scalars, "
    "int fresh=0) -> ()",
    tags=(_KEEPS_STRIDES,),
)
_library.impl("launch", _operator, "CompositeExplicitAutograd")
torch.library.register_fake("warpsmith::launch", _traced_operator, lib=_library)


def _allocated(tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    device = [tensor for tensor in tensors if isinstance(tensor, torch.Tensor)][0].device
    return tuple(
        torch.empty(one.shape, dtype=_DTYPES[one.dtype], device=device)
        if isinstance(one, New)
        else _as_torch(one)
        for one in tensors
    )


def _is_making_graph() -> bool:
    """Whether a tracer that runs the real operator, and not the fake one, records this call."""
    make_fx = torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY)
    return make_fx is not None or torch.jit.is_tracing()


def run(
    key: str, tensors: tuple[Tensor, ...], written: int, scalars: tuple[Scalar, ...]
) -> tuple[Tensor, ...]:
    fresh = fresh_bits(tensors)
    if written != fresh:
        require_own_outputs(tensors, written, torch.Tensor, "PyTorch")
    tensors = _allocated(tensors)
    is_compiled = torch.compiler.is_dynamo_compiling()
    if not is_compiled and _core.launch_if_plain(key, tensors, written, fresh, scalars):
        return tensors
    autograd.require_reverse_mode(tensors)
    if autograd.needs_gradient(tensors):
        raise _no_gradient(key)
    if not is_compiled and _is_making_graph():
        _core.keep_for_good(key)
    inputs = [tensor for i, tensor in enumerate(tensors) if not written >> i & 1]
    outputs = [tensor for i, tensor in enumerate(tensors) if written >> i & 1]
    numbers = [
        one if isinstance(one, (torch.SymInt, torch.SymFloat)) else as_number(one)
        for one in scalars
    ]
    torch.ops.warpsmith.launch(key, inputs, outputs, written, numbers, fresh)
    return tensors


def with_gradient(
    forward: Callable[..., Any],
    backward: Callable[..., Any],
    tensors: tuple[Tensor | None, ...],
    saved: tuple[int, ...] | None = None,
) -> Any:
    tensors = tuple(None if tensor is None else _as_torch(tensor) for tensor in tensors)
    if autograd.needs_gradient(tensors):
        return autograd.with_gradient(forward, backward, tensors, saved)
    return forward(*tensors)


def as_constant(tensor: Tensor | None, subject: str) -> Tensor | None:
    if isinstance(tensor, torch.Tensor) and autograd.needs_gradient((tensor,)):
        raise InputError(f"{subject} gets no gradient, but requires one; detach it")
    return tensor


def with_users_gradient(pair: Pair, tensors: tuple[Tensor, ...]) -> Any:
    if pair.constants:
        own = tuple(one for one in pair.constants if isinstance(one, torch.Tensor))
        pair = pair._replace(constants=own)
    return autograd.with_users_gradient(pair, tuple(_as_torch(tensor) for tensor in tensors))
