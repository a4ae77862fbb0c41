"""Whatever stands for a number, as one that every way to a kernel carries unchanged."""

import math
import numbers
import operator
import sys
from typing import Any

from ._call import Scalar
from ._errors import InputError


def as_number(scalar: Any) -> Scalar:
    """An integer of up to 64 bits, or a float. The launch checks it against its declared type."""
    if isinstance(scalar, float):
        return scalar
    if isinstance(scalar, int):
        return int(scalar) if -(2**63) <= scalar < 2**64 else _as_float(scalar)
    if hasattr(scalar, "aval"):
        raise InputError(f"a scalar must be a number that is known as JAX traces, not {scalar}")
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(scalar, torch.Tensor) and scalar.is_floating_point():
        raise InputError("a scalar must be a number; a tensor in its place would get no gradient")
    if hasattr(scalar, "item"):
        scalar = scalar.item()
        if isinstance(scalar, (int, float)):
            return int(scalar) if isinstance(scalar, bool) else scalar
    return as_number(scalar.__index__()) if hasattr(scalar, "__index__") else _as_float(scalar)


def _as_float(scalar: Any) -> float:
    if not hasattr(scalar, "__float__") or isinstance(scalar, complex):
        raise TypeError(f"a scalar must be a real number, not {type(scalar).__name__}")
    try:
        real = float(scalar)
    except OverflowError:
        real = math.inf
    if real in (0, math.inf, -math.inf) and real != scalar:
        raise InputError("a scalar is outside the range of f64, and of every other type")
    return real


def is_exactly(scalar: Any, value: int) -> bool:
    """Never for a tensor, which must go on to `as_number` and be refused."""
    return isinstance(scalar, numbers.Real) and bool(scalar == value)


def as_count(name: str, value: Any, least: int = 0) -> int:
    """A size of a launch, which has 32 bits."""
    if not hasattr(value, "__index__") or not least <= operator.index(value) < 2**32:
        raise InputError(f"{name} must be an integer from {least} to 2**32 - 1, not {value!r}")
    return operator.index(value)
