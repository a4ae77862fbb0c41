"""The adapter for placeholders. It launches nothing, and only notes what a function asks for."""

from typing import NamedTuple, NoReturn

from ._call import New, Scalar, Tensor
from ._dlpack import as_constant, with_gradient, with_users_gradient

__all__ = [
    "Launch",
    "Placeholder",
    "as_constant",
    "like",
    "run",
    "with_gradient",
    "with_users_gradient",
]


class Launch(NamedTuple):
    key: str
    tensors: tuple["Placeholder", ...]
    written: int
    scalars: tuple[Scalar, ...]


class Placeholder:
    """A shape and a type. A function that needs any more of a tensor fails, and is not replayed."""

    __slots__ = ("argument", "launches", "new")

    def __init__(self, new: New, argument: int | None, launches: list[Launch]) -> None:
        self.new = new
        self.argument = argument
        """Which of the caller's tensors it stands for, or None for a result to be allocated."""
        self.launches = launches

    def __dlpack__(self) -> NoReturn:
        raise BufferError("a placeholder has no memory")


def like(tensor: Placeholder) -> New:
    return tensor.new


def run(
    key: str, tensors: tuple[Tensor, ...], written: int, scalars: tuple[Scalar, ...]
) -> tuple[Tensor, ...]:
    launches = next(one.launches for one in tensors if isinstance(one, Placeholder))
    tensors = tuple(
        Placeholder(one, None, launches) if isinstance(one, New) else one for one in tensors
    )
    launches.append(Launch(key, tensors, written, scalars))
    return tensors
