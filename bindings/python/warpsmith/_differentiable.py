"""A user's kernel with a gradient."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

from ._call import Pair, Tensor, is_tensor
from ._dispatch import framework_of, split_arguments
from ._errors import InputError
from ._kernel import Kernel


def differentiable(forward: Callable[..., Any], backward: Callable[..., Any]) -> Callable[..., Any]:
    """Joins two kernels, or two functions that call kernels, for PyTorch's or JAX's autograd.

    The result is called as `forward(*tensors, *numbers, **keywords)` is. Its gradients come from
    `backward(*tensors, *gradients_of_the_results, *numbers, **keywords)`, which gives one for each
    tensor, or None. Any other tensor that `forward` uses must be a constant. Only a `Kernel` that
    is itself `forward` may change tensors in place; `backward` then gets their earlier values.
    """
    return functools.partial(_call, forward, backward)  # Unlike a closure, it can be pickled.


def _call(
    forward: Callable[..., Any], backward: Callable[..., Any], /, *arguments: Any, **keywords: Any
) -> Any:
    if keywords.get("out") is not None:
        raise InputError("out= has no gradient; call the forward kernel itself")
    tensors, numbers = split_arguments(arguments)
    pair = Pair(
        lambda *given: forward(*given, *numbers, **keywords),
        lambda *given: backward(*given, *numbers, **keywords),
        _tensors_in((*numbers, *keywords.values())),
        forward._changed if isinstance(forward, Kernel) else {},
    )
    return framework_of(*tensors, *pair.constants).with_users_gradient(pair, tensors)


def _tensors_in(values: Iterable[Any]) -> tuple[Tensor, ...]:
    found: list[Tensor] = []
    for value in values:
        if isinstance(value, (tuple, list, dict)):
            found += _tensors_in(value.values() if isinstance(value, dict) else value)
        elif is_tensor(value):
            found.append(value)
    return tuple(found)
