"""The terms in which the operations and the frameworks' adapters talk to each other."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

from ._errors import InputError

Tensor: TypeAlias = Any
Scalar: TypeAlias = int | float
Shape: TypeAlias = tuple[int, ...]
Formula: TypeAlias = int | str | tuple[Any, ...]

# The names that NumPy, PyTorch and JAX share.
DTYPE_NAMES = {
    "bf16": "bfloat16",
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
    "e4m3fnuz": "float8_e4m3fnuz",
    "e5m2fnuz": "float8_e5m2fnuz",
    "e2m1": "float4_e2m1fn",
    "e2m3": "float6_e2m3fn",
    "e3m2": "float6_e3m2fn",
    "ue8m0": "float8_e8m0fnu",
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"s{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
_OWN_NAMES = {theirs: ours for ours, theirs in DTYPE_NAMES.items()}


def dtype_name(dtype: object) -> str:
    """Our name for a framework's type, or for its name."""
    name = str(getattr(dtype, "__name__", dtype)).rpartition(".")[2]
    if name in _OWN_NAMES:
        return _OWN_NAMES[name]
    if name in DTYPE_NAMES:
        return name
    raise InputError(f"no kernel takes the type {dtype}")


class New(NamedTuple):
    """An output that is still to be allocated."""

    shape: Shape
    dtype: str


class Pair(NamedTuple):
    """One call of what `differentiable` gave."""

    forward: Callable[..., Any]
    backward: Callable[..., Any]
    constants: tuple[Tensor, ...]
    """The tensors among the other arguments, which `backward` gives no gradient."""
    changed: dict[int, int]
    """For each argument that `forward` changes in place, which of the results it is."""


class Framework(Protocol):
    """What each adapter module has."""

    def like(self, tensor: Tensor) -> New:
        """The tensor's shape and type."""

    def run(
        self, key: str, tensors: tuple[Tensor, ...], written: int, scalars: tuple[Scalar, ...]
    ) -> tuple[Tensor, ...]:
        """Launches a kernel, and gives its tensors, with each `New` allocated.

        `written` has a bit for each tensor that the kernel writes, the first lowest.
        """

    def with_gradient(
        self,
        forward: Callable[..., Any],
        backward: Callable[..., Any],
        tensors: tuple[Tensor | None, ...],
        saved: tuple[int, ...] | None = None,
    ) -> Any:
        """`forward(*tensors)`, whose gradients are `backward(*kept, *those_of_its_results)`.

        `saved` picks what is kept from among the tensors and then the results. By default it is all
        the tensors.
        """

    def as_constant(self, tensor: Tensor | None, subject: str) -> Tensor | None:
        """The tensor, for a call that gives it no gradient. To ask for one is an error."""

    def with_users_gradient(self, pair: Pair, tensors: tuple[Tensor, ...]) -> Any:
        """The same, for functions that may do anything: the gradients are right, or an error."""


def is_tensor(value: Any) -> bool:
    """One that JAX traces has an `aval`, and no DLPack. A scalar of a recent NumPy has DLPack."""
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, numpy.generic):
        return False
    return hasattr(value, "__dlpack__") or getattr(value, "aval", None) is not None


def library_of(tensor: Tensor) -> Any:
    """For a tensor of PyTorch or JAX, the module that has its functions."""
    return sys.modules["jax.numpy" if hasattr(tensor, "astype") else "torch"]


def cast(tensor: Tensor, dtype: Any) -> Tensor:
    return tensor.astype(dtype) if hasattr(tensor, "astype") else tensor.to(dtype)


def fresh_bits(tensors: tuple[Tensor, ...]) -> int:
    """A bit for each `New`, the first lowest. The launch keeps these from showing old memory."""
    bits = 0
    for i, tensor in enumerate(tensors):
        if isinstance(tensor, New):
            bits |= 1 << i
    return bits


def require_own_outputs(tensors: tuple[Tensor, ...], written: int, own: type, owner: str) -> None:
    """A framework does not know whether another's tensor may be written, or when it is."""
    for i, tensor in enumerate(tensors):
        if written >> i & 1 and not isinstance(tensor, (own, New)):
            raise InputError(
                f"among {owner}'s tensors, one that is written must be {owner}'s too, "
                f"but is a {type(tensor).__name__}"
            )


def picked(
    saved: tuple[int, ...] | None, tensors: tuple[Tensor, ...], results: Any
) -> tuple[Tensor, ...]:
    """What `Framework.with_gradient` keeps."""
    if saved is None:
        return tensors
    both = (*tensors, *as_tuple(results))
    return tuple(both[i] for i in saved)


def as_tuple(results: Any) -> tuple[Any, ...]:
    return tuple(results) if isinstance(results, (tuple, list)) else (results,)


def checked_gradients(results: Any, tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    gradients = as_tuple(results)
    if len(gradients) != len(tensors):
        raise InputError(
            f"backward must give a gradient or None for each of the {len(tensors)} tensors, "
            f"but gave {len(gradients)}"
        )
    for i, (gradient, tensor) in enumerate(zip(gradients, tensors, strict=True)):
        if hasattr(gradient, "shape") and gradient.shape != tensor.shape:
            raise InputError(
                f"backward must give a gradient of shape {tuple(tensor.shape)} for tensor {i}, "
                f"counting from 0, but gave {tuple(gradient.shape)}"
            )
    return gradients
