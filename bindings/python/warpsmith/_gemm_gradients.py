"""The gradients of c = alpha * (a @ b.mT) + bias, in PyTorch or JAX.

The tensor cores take the gradient of c only in the type of a and b. That of an f32 or bf16 result
may lie far outside the range of f16, even where the gradients of a and b do not.
"""

import sys
from collections.abc import Callable
from typing import Any

from ._call import Tensor, dtype_name
from ._dispatch import framework_of
from ._errors import InputError

_F16_LARGEST_EXPONENT = 15
_F32_SMALLEST_EXPONENT = -126


def gemm_gradients(
    gemm: Callable[..., Any], alpha: float, a: Tensor, b: Tensor, *bias_and_dc: Tensor
) -> tuple[Tensor, ...]:
    *biases, dc = bias_and_dc
    if dtype_name(a.dtype) not in ("f16", "bf16"):
        raise InputError(f"gemm has no gradient for a and b of {dtype_name(a.dtype)}")
    single = _library_of(dc).float32
    of_bias = [_cast(dc.sum(-2, dtype=single), bias.dtype) for bias in biases]
    return _product(gemm, alpha, dc, b.mT), _product(gemm, alpha, dc.mT, a.mT), *of_bias


def _library_of(tensor: Tensor) -> Any:
    return sys.modules["jax.numpy" if hasattr(tensor, "astype") else "torch"]


def _cast(tensor: Tensor, dtype: Any) -> Tensor:
    return tensor.astype(dtype) if hasattr(tensor, "astype") else tensor.to(dtype)


def _product(gemm: Callable[..., Any], alpha: float, wide: Tensor, narrow: Tensor) -> Tensor:
    """alpha * (wide @ narrow.mT) in the type of `narrow`, whatever the range of `wide`."""
    if wide.dtype == narrow.dtype or dtype_name(narrow.dtype) == "bf16" or wide.shape[-1] == 0:
        return gemm(_cast(wide, narrow.dtype), narrow, alpha=alpha)

    def forward(wide: Tensor, narrow: Tensor) -> Tensor:
        scales = _row_scales(wide)
        product = gemm(_cast(wide / scales, narrow.dtype), narrow, alpha=alpha, out_dtype="f32")
        return _cast(product * scales, narrow.dtype)

    # Autograd's own way through `forward` would take the second derivative through f16, unscaled.
    def backward(wide: Tensor, narrow: Tensor, dc: Tensor) -> tuple[Tensor, Tensor]:
        of_wide = gemm(dc, narrow.mT, alpha=alpha, out_dtype=wide.dtype)
        return of_wide, _product(gemm, alpha, wide.mT, dc.mT).mT

    return framework_of(wide).with_gradient(forward, backward, (wide, narrow))


def _row_scales(wide: Tensor) -> Tensor:
    """For each row, the f32 power of two that brings its largest element to the top of f16."""
    library = _library_of(wide)
    largest = _cast(library.amax(abs(wide), axis=-1, keepdims=True), library.float32)
    exponents = library.frexp(largest)[1] - _F16_LARGEST_EXPONENT
    return 2.0 ** _cast(exponents.clip(min=_F32_SMALLEST_EXPONENT), library.float32)
