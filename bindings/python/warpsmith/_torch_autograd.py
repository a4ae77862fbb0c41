"""Gradients in PyTorch. Autograd cannot see into a kernel, so what it would miss is an error."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from ._call import Pair, Tensor, as_tuple, checked_gradients, picked
from ._errors import InputError


def needs_gradient(tensors: tuple[Tensor | None, ...]) -> bool:
    return torch.is_grad_enabled() and any(one is not None and one.requires_grad for one in tensors)


def require_no_tangent(tensors: tuple[Tensor, ...]) -> None:
    if forward_ad._current_level >= 0 and any(
        forward_ad.unpack_dual(tensor).tangent is not None for tensor in tensors
    ):
        raise InputError("a kernel has no forward-mode derivative, but a tensor has a tangent")


def require_reverse_mode(tensors: tuple[Tensor, ...]) -> None:
    require_no_tangent(tensors)
    if not torch.compiler.is_dynamo_compiling() and any(
        map(torch._C._functorch.is_functorch_wrapped_tensor, tensors)
    ):
        raise InputError("a kernel cannot take the tensors of a torch.func transform")


class _Function(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        forward: Callable[..., Any],
        backward: Callable[..., Any],
        saved: tuple[int, ...] | None,
        *tensors: Tensor,
    ) -> Any:
        results = forward(*tensors)
        context.backward_function = backward
        context.save_for_backward(*picked(saved, tensors, results))
        return results

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        # The gradient of a sum, for one, is a broadcast number.
        packed = (one.contiguous() for one in gradients)
        return None, None, None, *context.backward_function(*context.saved_tensors, *packed)


class _NoGradient(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, error: InputError, count: int, *tensors: Tensor) -> Any:
        context.error = error
        context.mark_dirty(*tensors[:count])
        return tensors[:count]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        raise context.error


def refuse_backward(error: InputError, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> None:
    """Raises the error if a backward pass reaches the outputs, which a kernel writes."""
    _NoGradient.apply(error, len(outputs), *outputs, *inputs)


def with_gradient(
    forward: Callable[..., Any],
    backward: Callable[..., Any],
    tensors: tuple[Tensor | None, ...],
    saved: tuple[int, ...] | None,
) -> Any:
    require_reverse_mode(tuple(one for one in tensors if one is not None))
    return _Function.apply(forward, backward, saved, *_distinct(tensors))


def _distinct(tensors: tuple[Tensor | None, ...]) -> Sequence[Tensor | None]:
    """torch.compile cannot trace a function that gets one tensor twice."""
    if not torch.compiler.is_dynamo_compiling():
        return tensors
    seen: list[Tensor | None] = []
    for tensor in tensors:
        is_repeated = any([tensor is earlier for earlier in seen])
        seen.append(tensor.view_as(tensor) if tensor is not None and is_repeated else tensor)
    return seen


def with_users_gradient(pair: Pair, tensors: tuple[Tensor, ...]) -> Any:
    require_reverse_mode((*tensors, *pair.constants))
    if pair.constants and needs_gradient(pair.constants):
        raise InputError(
            "a tensor that is passed by keyword, or inside a list or a dict, gets no gradient from "
            "backward, but requires one; pass it in order, or detach it"
        )
    if not needs_gradient(tensors):
        return pair.forward(*tensors)
    return _call_in_place(pair, tensors) if pair.changed else _call_pure(pair, tensors)


def _call_pure(pair: Pair, tensors: tuple[Tensor, ...]) -> Any:
    # With the arguments detached and autograd on, any other tensor that requires a gradient shows:
    # a kernel refuses it, and PyTorch's operators pass it on to the results.
    detached = tuple(one.detach() for one in tensors)
    given = _call_without_changes(
        "forward", lambda: pair.forward(*detached), (*detached, *pair.constants)
    )
    results = as_tuple(given)
    if not all(isinstance(one, torch.Tensor) for one in results):
        raise InputError("forward must give a tensor, or a tuple or a list of tensors")
    if needs_gradient(results):
        raise InputError(
            "forward uses a tensor that requires a gradient, but is not one of its arguments and "
            "gets none from backward; pass it in order, or detach it"
        )

    def forward(*_: Tensor) -> tuple[Tensor, ...]:
        # torch.compile would take a result for a view, which could then not be changed in place.
        is_compiled = torch.compiler.is_dynamo_compiling()
        return tuple(one.clone() if is_compiled else one.detach() for one in results)

    def backward(*saved: Tensor) -> tuple[Tensor, ...]:
        arguments = saved[len(pair.constants) :]
        gradients = _call_without_changes("backward", lambda: pair.backward(*arguments), arguments)
        return *(None for _ in pair.constants), *checked_gradients(gradients, arguments[:count])

    count = len(tensors)
    # The constants are saved so that autograd notices if one changes before the backward pass.
    tracked = _Function.apply(forward, backward, None, *_distinct((*pair.constants, *tensors)))
    return _arranged_like(given, tracked)


def _call_in_place(pair: Pair, tensors: tuple[Tensor, ...]) -> Any:
    """The kernel works on copies. Autograd then follows `copy_`, through views too."""

    def copied(given: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(one.clone() if i in pair.changed else one for i, one in enumerate(given))

    def backward(*given: Tensor) -> Any:
        return pair.backward(*given[:count], *(one.clone() for one in given[count:]))

    count = len(tensors)
    pure = Pair(lambda *given: pair.forward(*copied(given)), backward, pair.constants, {})
    given = _call_pure(pure, copied(tensors))
    results = list(as_tuple(given))
    for argument, result in pair.changed.items():
        results[result] = tensors[argument].copy_(results[result])
    return _arranged_like(given, results)


def _arranged_like(given: Any, results: Sequence[Tensor]) -> Any:
    if isinstance(given, list):
        return list(results)
    return tuple(results) if isinstance(given, tuple) else results[0]


def _call_without_changes(name: str, call: Callable[[], Any], tensors: tuple[Tensor, ...]) -> Any:
    if torch.compiler.is_dynamo_compiling():
        torch.ops.warpsmith.note_versions(list(tensors))
        results = call()
        torch.ops.warpsmith.require_noted_versions(list(tensors), name)
    else:
        versions = [one._version for one in tensors]
        results = call()
        _require_versions(name, tensors, versions)
    return results


def _require_versions(name: str, tensors: Sequence[Tensor], versions: Sequence[int]) -> None:
    for i, (tensor, version) in enumerate(zip(tensors, versions, strict=True)):
        if tensor._version != version:
            raise InputError(
                f"{name} has changed its tensor {i}, counting from 0, in place, which would make "
                "gradients wrong; let it work on a clone"
            )


def _note_versions(tensors: Sequence[Tensor]) -> None:
    for tensor in tensors:
        tensor.warpsmith_version = tensor._version


def _require_noted_versions(tensors: Sequence[Tensor], name: str) -> None:
    noted = [getattr(tensor, "warpsmith_version", tensor._version) for tensor in tensors]
    _require_versions(name, tensors, noted)


# The code that torch.compile traces cannot compare versions, but an operator's fake kernel can.
# These two do nothing when a graph runs, and the compiler drops them.
_library = torch.library.Library("warpsmith", "FRAGMENT")
for _schema, _check in (
    ("note_versions(Tensor[] tensors) -> ()", _note_versions),
    ("require_noted_versions(Tensor[] tensors, str name) -> ()", _require_noted_versions),
):
    _name = _library.define(_schema)
    _library.impl(_name, lambda *_: None, "CompositeExplicitAutograd")
    torch.library.register_fake(f"warpsmith::{_name}", _check, lib=_library)
