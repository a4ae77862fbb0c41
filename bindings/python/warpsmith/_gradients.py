"""The gradients of the described kernels, in PyTorch and JAX.

A rule has its kernel's name. Its parameters name what it needs of the forward call: inputs and
outputs, which are then saved, scalars, options, and "d" before an output's name for that output's
gradient. It returns a gradient for each input, except for the last ones if it takes them by keyword
only. Those are constants, and to ask for their gradients is an error.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from ._call import Tensor

Gradients: TypeAlias = tuple[Tensor | None, ...]
Rule: TypeAlias = Callable[..., Any]

RULES: dict[str, Rule] = {}


def _rule(function: Rule) -> Rule:
    RULES[function.__name__] = function
    return function


def _ops() -> Any:
    """That module is made from these rules, so it cannot be imported here."""
    return sys.modules["warpsmith.ops"]


@_rule
def rms_norm(x: Tensor, weight: Tensor, dy: Tensor, epsilon: float) -> Any:
    return _ops().rms_norm_backward(x, weight, dy, epsilon)
