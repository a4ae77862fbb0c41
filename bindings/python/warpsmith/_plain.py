"""Launches with a grid and arguments, for a module that has no signature."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from . import _core, _dlpack
from ._call import Tensor, is_tensor
from ._errors import InputError
from ._findings import require_valid
from ._scalars import as_count, as_number
from ._text import Module, Source, read
from ._variables import Place, Variable, current_stream, place_of, torch_stream

Sizes: TypeAlias = int | Sequence[int]


@dataclass(frozen=True, eq=False)
class TensorMap:
    """An argument that gives the kernel a tensor map for TMA.

    `box` is in the order of the tensor's shape, and `swizzle` is 0, 32, 64 or 128 bytes. A load
    gives 0 outside the tensor, or NaN with `fills_nan`. With `is_tf32`, it rounds f32 to tf32.
    """

    tensor: Tensor
    box: Sequence[int]
    swizzle: int = 0
    fills_nan: bool = False
    is_tf32: bool = False

    def __post_init__(self) -> None:
        if self.swizzle not in (0, 32, 64, 128):
            raise InputError(f"swizzle must be 0, 32, 64 or 128, but is {self.swizzle!r}")
        object.__setattr__(self, "box", tuple(as_count("box", size) for size in self.box))


class Pointer(NamedTuple):
    tensor: Tensor
    is_constant: bool
    map: TensorMap | None


class Config(NamedTuple):
    grid: tuple[int, ...]
    block: tuple[int, ...]
    cluster: tuple[int, ...]
    shared_bytes: int
    dependent: bool
    cooperative: bool


def _dim3(name: str, sizes: Sizes) -> tuple[int, ...]:
    listed = tuple(sizes) if isinstance(sizes, Iterable) else (sizes,)
    if not 1 <= len(listed) <= 3:
        raise InputError(f"{name} must have 1 to 3 sizes, but has {len(listed)}")
    return (*(as_count(name, size) for size in listed), 1, 1)[:3]


def _is_of(value: Any, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _pointer(tensor: Tensor, map: TensorMap | None = None) -> Pointer:
    if _is_of(tensor, "jax.core", "Tracer"):
        raise InputError("JAX cannot trace a plain launch; give the kernel a signature")
    if _is_of(tensor, "torch", "Tensor"):
        import warpsmith._torch as for_torch

        tensor = for_torch.for_plain_launch(tensor)
    return Pointer(tensor, _is_of(tensor, "jax", "Array"), map)


def _parameter(argument: Any) -> Pointer | bytes | int | float:
    if argument is None:
        return 0
    if isinstance(argument, TensorMap):
        return _pointer(argument.tensor, argument)
    if _is_of(argument, "numpy", "generic"):
        # A 16-bit or 8-bit float has no PTX parameter type that says which kind it is.
        is_number = argument.dtype.kind in "biu" or argument.dtype.name in ("float32", "float64")
        return as_number(argument) if is_number else bytes(argument.tobytes())
    if is_tensor(argument):
        return _pointer(argument)
    if isinstance(argument, (int, float)):
        return as_number(argument)
    try:
        return memoryview(argument).tobytes()
    except TypeError:
        raise TypeError(
            "an argument must be a tensor, a number, None, a TensorMap or a bytes-like object, "
            f"not {type(argument).__name__}"
        ) from None


class Function:
    """One kernel of a `LoadedModule`."""

    def __init__(self, place: Place, name: str) -> None:
        _core.require_function(place, name)
        self._place = place
        self.name = name

    def __repr__(self) -> str:
        return f"<warpsmith.Function {self.name} on {self._place}>"

    def __call__(
        self,
        *arguments: Any,
        grid: Sizes,
        block: Sizes,
        cluster: Sizes = 1,
        shared_bytes: int = 0,
        dependent: bool = False,
        cooperative: bool = False,
        indirect: Sequence[Tensor] = (),
    ) -> None:
        """Launches the kernel with one argument for each of its parameters.

        A tensor gives its address, and None a null one. A number is converted to the parameter's
        declared type. A bytes-like object, such as a `ctypes.Structure`, is passed as it is.
        `grid` counts blocks, and `shared_bytes` is the dynamic shared memory. `indirect` lists any
        other tensors that the kernel reaches, such as through a pointer in a structure.
        """
        if not isinstance(indirect, (tuple, list)):
            raise TypeError(f"indirect must be a list of tensors, not {type(indirect).__name__}")
        shape = (_dim3("grid", grid), _dim3("block", block), _dim3("cluster", cluster))
        shared_bytes = as_count("shared_bytes", shared_bytes)
        config = Config(*shape, shared_bytes, bool(dependent), bool(cooperative))
        parameters = tuple(_parameter(argument) for argument in arguments)
        others = tuple(_pointer(tensor) for tensor in indirect)
        tensors = [one.tensor for one in (*parameters, *others) if isinstance(one, Pointer)]
        are_torchs = [_is_of(tensor, "torch", "Tensor") for tensor in tensors]
        stream = self._stream_for(are_torchs)
        # PyTorch's allocator knows the stream, and so reuses no memory too early.
        holds = not are_torchs or not all(are_torchs)
        _core.launch_plain(self._place, self.name, config, parameters, others, stream, holds)

    def _stream_for(self, are_torchs: list[bool]) -> int | None:
        if any(are_torchs):
            return torch_stream(self._place)
        return _dlpack.chosen_stream() if are_torchs else current_stream(self._place)


class LoadedModule:
    """A module on one device, from `load_module`.

    `kernels` and `variables` have the names that `function` and `variable` take.
    """

    def __init__(self, place: Place, kernels: list[str]) -> None:
        self._place = place
        self.device = str(place)
        self.kernels = tuple(kernels)
        self.variables = tuple(_core.load_on_device(place, current_stream(place)))

    def __repr__(self) -> str:
        return f"<warpsmith.LoadedModule of {', '.join(self.kernels)} on {self.device}>"

    def function(self, name: str) -> Function:
        return Function(self._place, name)

    def variable(self, name: str) -> Variable:
        return Variable(self._place, name)


def load_module(
    source: Source | Module, device: object = "cpu", *, check: bool = True
) -> LoadedModule:
    """Loads PTX, AMDGCN or a bundle of one module, with no signature.

    `device` is "cpu", "cuda:N" or "hip:N", or an object with such a name, like a `torch.device`.
    `check` is as for `load`. Each load has its own variables.
    """
    registered = _core.register_module(*read(source, ""))
    if check:
        for module in registered["modules"]:
            require_valid(*module)
    kernels = [name for module in registered["modules"] for name in _core.parse(*module).kernels]
    return LoadedModule(place_of(registered["key"], registered["owner"], device), kernels)
