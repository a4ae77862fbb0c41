"""The shapes and types of a kernel's outputs, from those of its inputs.

They are computed here and not in C++, so that a tracer's symbolic sizes pass through.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ._call import Formula, New, Tensor
from ._dispatch import framework_of
from ._errors import InputError

# For sizes, which are not negative, Python's division agrees with C's.
_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "min": min,
    "max": max,
    "ceil_div": lambda a, b: (a + b - 1) // b,
}


class TensorSpec(NamedTuple):
    name: str
    direction: str
    dtype: str | dict[str, str]
    """Its type, or that for each type of the first input."""
    shape: tuple[Formula, ...]
    folds_rows: bool = False
    """Whether its first dimension stands for any number of them."""
    like: str = ""
    """The input whose shape and type it takes."""


class Form(NamedTuple):
    """The tensors of one variant of a user's kernel."""

    read: tuple[TensorSpec, ...]
    outputs: tuple[TensorSpec, ...]
    condition: Formula = 1


def form_of(tensors: Iterable[TensorSpec], condition: Formula = 1) -> Form:
    specs = tuple(tensors)
    return Form(
        tuple(spec for spec in specs if spec.direction != "output"),
        tuple(spec for spec in specs if spec.direction == "output"),
        condition,
    )


def suits(form: Form, inputs: tuple[Tensor, ...], other_symbols: dict[str, Any]) -> bool:
    """Whether the inputs have its types and fixed sizes, and its condition may hold."""
    framework = framework_of(*inputs)
    symbols = dict(other_symbols)
    for spec, tensor in zip(form.read, inputs, strict=True):
        shape, dtype = framework.like(tensor)
        if dtype != spec.dtype or len(shape) != len(spec.shape):
            return False
        for formula, size in zip(spec.shape, shape, strict=True):
            if isinstance(formula, str):
                symbols[formula] = size
            elif isinstance(formula, int) and formula != size:
                return False
    return not _is_known(form.condition, symbols) or bool(_evaluate("", form.condition, symbols))


def _is_known(formula: Formula, symbols: dict[str, Any]) -> bool:
    if isinstance(formula, tuple):
        return all(_is_known(operand, symbols) for operand in formula[1:])
    return isinstance(formula, int) or formula in symbols


def new_outputs(
    kernel: str,
    read: tuple[TensorSpec, ...],
    outputs: tuple[TensorSpec, ...],
    inputs: tuple[Tensor, ...],
    other_symbols: dict[str, Any],
) -> tuple[New, ...]:
    """The launch checks that the symbols agree, so here the first value stands."""
    framework = framework_of(*inputs)
    symbols: dict[str, Any] = {}
    leading: tuple[int, ...] | None = None
    first_dtype = ""
    for spec, tensor in zip(read, inputs, strict=True):
        if tensor is None:
            continue
        shape, dtype = framework.like(tensor)
        first_dtype = first_dtype or dtype
        folded = len(shape) - len(spec.shape) + 1
        if spec.folds_rows and folded >= 0:
            leading = shape[:folded] if leading is None else leading
            shape = (math.prod(shape[:folded]), *shape[folded:])
        if len(shape) != len(spec.shape):
            raise InputError(
                f"{kernel}: '{spec.name}' must have rank {len(spec.shape)}, "
                f"but has rank {len(shape)}"
            )
        for formula, size in zip(spec.shape, shape, strict=True):
            if isinstance(formula, str):
                symbols.setdefault(formula, size)
    symbols = {**other_symbols, **symbols}
    results = []
    for spec in outputs:
        shape = tuple(_evaluate(kernel, size, symbols) for size in spec.shape)
        if spec.folds_rows and leading is not None:
            shape = (*leading, *shape[1:])
        dtype = spec.dtype if isinstance(spec.dtype, str) else spec.dtype[first_dtype]
        results.append(New(shape, dtype))
    return tuple(results)


def _evaluate(kernel: str, formula: Formula, symbols: dict[str, Any]) -> Any:
    if isinstance(formula, int):
        return formula
    if isinstance(formula, str):
        if formula not in symbols:
            raise InputError(f"{kernel}: no input gives the size {formula}; pass out=")
        return symbols[formula]
    first = _evaluate(kernel, formula[1], symbols)
    if formula[0] == "select":
        return _evaluate(kernel, formula[2 if first else 3], symbols)
    return _OPERATORS[formula[0]](first, _evaluate(kernel, formula[2], symbols))
