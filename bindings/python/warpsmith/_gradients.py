"""The gradients of the described kernels, in PyTorch and JAX.

A rule has its kernel's name. Its parameters name what it needs of the forward call: inputs and
outputs, which are then saved, scalars, options, and "d" before an output's name for that output's
gradient. It returns a gradient for each input, except for the last ones if it takes them by keyword
only. Those are constants, and to ask for their gradients is an error.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from ._call import Tensor, cast, library_of

Rule: TypeAlias = Callable[..., Any]

RULES: dict[str, Rule] = {}


def _rule(function: Rule) -> Rule:
    RULES[function.__name__] = function
    return function


def operations() -> Any:
    """`warpsmith.ops` is made from these rules, so it cannot be imported here."""
    return sys.modules["warpsmith.ops"]


@_rule
def rms_norm(x: Tensor, weight: Tensor, dy: Tensor, epsilon: float) -> Any:
    return operations().rms_norm_backward(x, weight, dy, epsilon)


@_rule
def rms_norm_residual(sum: Tensor, weight: Tensor, dsum: Tensor, dy: Tensor, epsilon: float) -> Any:
    through_norm, dweight = operations().rms_norm_backward(sum, weight, dy, epsilon)
    dx = through_norm + dsum
    return dx, dx, dweight


@_rule
def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, dy: Tensor, epsilon: float) -> Any:
    return operations().layer_norm_backward(x, weight, bias, dy, epsilon)


@_rule
def softmax(y: Tensor, dy: Tensor) -> Any:
    return (operations().softmax_backward(y, dy),)


@_rule
def swiglu(gate: Tensor, up: Tensor, dy: Tensor) -> Any:
    return operations().swiglu_backward(gate, up, dy)


@_rule
def rotary(
    dy: Tensor, *, cos: Tensor, sin: Tensor, positions: Tensor, interleaved: bool, inverse: bool
) -> Any:
    turn = operations().rotary
    return (turn(dy, cos, sin, positions=positions, interleaved=interleaved, inverse=not inverse),)


@_rule
def vector_add(dsum: Tensor) -> Any:
    return dsum, dsum


@_rule
def map(x0: Tensor, x1: Tensor, dout: Tensor) -> Any:
    """The derivative of sigmoid(x) is sigmoid(x) * sigmoid(-x)."""
    of_x0 = operations().map(dout, x1, gate=True)
    return of_x0, operations().map(of_x0, -x1, gate=True) * x0


@_rule
def reduce(x: Tensor, result: Tensor, dresult: Tensor, min: bool, max: bool) -> Any:
    """As in both frameworks, elements that tie for the least or greatest share the gradient."""
    library = library_of(x)
    if not (min or max):
        return (library.broadcast_to(cast(dresult, x.dtype), x.shape),)
    is_chosen = cast(x == result, result.dtype)
    return (cast(is_chosen * (dresult / is_chosen.sum()), x.dtype),)


@_rule
def tiled_gemm(a: Tensor, b: Tensor, dc: Tensor) -> Any:
    return operations().gemm(dc, b.mT), operations().gemm(dc.mT, a.mT)
