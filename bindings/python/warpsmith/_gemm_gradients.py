"""The gradients of c = activation(alpha * (a @ b.mT) + beta * addend + bias), in PyTorch or JAX.

The tensor cores take the gradient of c only in the type of a and b. That of an f32 or bf16 result
may lie far outside the range of f16, even where the gradients of a and b do not.
"""

import math
import sys

from ._call import DTYPE_NAMES, New, Tensor, cast, dtype_name, library_of
from ._dispatch import framework_of
from ._errors import InputError
from ._gradients import operations
from ._scalars import as_number, is_exactly

_F16_LARGEST_EXPONENT = 15
_F32_SMALLEST_EXPONENT = -126


def before_activation(activation: str, sums: Tensor, dc: Tensor) -> Tensor:
    """The gradient of the f32 sums from which the activation made c."""
    library = library_of(sums)
    dc = cast(dc, sums.dtype)
    if activation == "relu":
        return library.where(sums <= 0, 0.0, dc)
    if activation == "swiglu":
        half = dc.shape[-1]
        halves = operations().swiglu_backward(sums[..., :half], sums[..., half:], dc)
        return library.concatenate(halves, -1)
    is_tanh = activation == "gelu_tanh"
    if library.__name__ == "torch":
        return library.ops.aten.gelu_backward(dc, sums, approximate="tanh" if is_tanh else "none")
    jax = sys.modules["jax"]
    _, pull_back = jax.vjp(lambda x: jax.nn.gelu(x, approximate=is_tanh), sums)
    return pull_back(dc)[0]


def of_operands(alpha: float, a: Tensor, b: Tensor, dc: Tensor) -> tuple[Tensor, Tensor]:
    """A shared b sums its gradient over all the rows of a, within one product."""
    if dtype_name(a.dtype) not in ("f16", "bf16"):
        raise InputError(f"gemm has no gradient for a and b of {dtype_name(a.dtype)}")
    shape = a.shape
    if b.ndim == 2:
        rows = math.prod(shape[:-1])
        a, dc = a.reshape(rows, shape[-1]), dc.reshape(rows, dc.shape[-1])
    return _product(alpha, dc, b.mT).reshape(shape), _product(alpha, dc.mT, a.mT)


def of_bias(like: New | None, b: Tensor, dc: Tensor) -> Tensor | None:
    """With a batch of b, the dimension before a bias's last is the batch, and not the rows."""
    if like is not None and b.ndim == 3:
        dc = dc.sum(-2, dtype=library_of(dc).float32)
    return of_broadcast(like, dc)


def of_broadcast(like: New | None, dc: Tensor, factor: float | None = None) -> Tensor | None:
    """The gradient of a term of c, summed in f32 over the dimensions along which it is shared."""
    if like is None:
        return None
    library = library_of(dc)
    missing = dc.ndim - len(like.shape)
    shared = [d for d in range(dc.ndim - 1) if d < missing or like.shape[d - missing] == 1]
    if shared:
        dc = dc.sum(tuple(shared), dtype=library.float32)
    if factor is not None and not is_exactly(factor, 1):
        dc = cast(dc, library.float32) * as_number(factor)
    return cast(dc, getattr(library, DTYPE_NAMES[like.dtype])).reshape(like.shape)


def _product(alpha: float, wide: Tensor, narrow: Tensor) -> Tensor:
    """alpha * (wide @ narrow.mT) in the type of `narrow`, whatever the range of `wide`."""
    gemm = operations().gemm
    if wide.dtype == narrow.dtype or dtype_name(narrow.dtype) == "bf16" or wide.shape[-1] == 0:
        return gemm(cast(wide, narrow.dtype), narrow, alpha=alpha)

    def forward(wide: Tensor, narrow: Tensor) -> Tensor:
        scales = _row_scales(wide)
        product = gemm(cast(wide / scales, narrow.dtype), narrow, alpha=alpha, out_dtype="f32")
        return cast(product * scales, narrow.dtype)

    # Autograd's own way through `forward` would take the second derivative through f16, unscaled.
    def backward(wide: Tensor, narrow: Tensor, dc: Tensor) -> tuple[Tensor, Tensor]:
        of_wide = gemm(dc, narrow.mT, alpha=alpha, out_dtype=wide.dtype)
        return of_wide, _product(alpha, wide.mT, dc.mT).mT

    return framework_of(wide).with_gradient(forward, backward, (wide, narrow))


def _row_scales(wide: Tensor) -> Tensor:
    """For each row, the f32 power of two that brings its largest element to the top of f16."""
    library = library_of(wide)
    largest = cast(library.amax(abs(wide), axis=-1, keepdims=True), library.float32)
    exponents = library.frexp(largest)[1] - _F16_LARGEST_EXPONENT
    return 2.0 ** cast(exponents.clip(min=_F32_SMALLEST_EXPONENT), library.float32)
