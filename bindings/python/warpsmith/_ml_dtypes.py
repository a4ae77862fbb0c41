"""NumPy arrays of bf16 and of the narrower floats, whose types come from the package ml_dtypes."""

import importlib
import sys
from typing import Any

from ._call import DTYPE_NAMES, Tensor
from ._errors import InputError

_NARROW_FLOATS = ("bf16", "e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz", "e2m1", "e2m3", "e3m2", "ue8m0")


def as_bits(array: Tensor) -> tuple[Tensor, str] | None:
    """For an array of such a type, the same memory as integers, and our name for the type."""
    ml_dtypes = sys.modules.get("ml_dtypes")
    dtype: Any = getattr(array, "dtype", None)
    if ml_dtypes is None or not getattr(dtype, "isnative", False):
        return None
    for name in _NARROW_FLOATS:
        if dtype.type is getattr(ml_dtypes, DTYPE_NAMES[name], None):
            return array.view(f"u{dtype.itemsize}"), name
    return None


def type_named(name: str, library: str) -> Any:
    """The type for a result, where the library has none of its own."""
    problem = f"{library} has no type for an output of {name}"
    if name not in _NARROW_FLOATS or library not in ("numpy", "cupy"):
        raise InputError(problem)
    try:
        return getattr(importlib.import_module("ml_dtypes"), DTYPE_NAMES[name])
    except ImportError:
        raise InputError(f"{problem}; install ml_dtypes") from None
