"""The variables of a loaded module."""

import re
import sys
from typing import Any, NamedTuple

from . import _core, _dlpack
from ._errors import InputError


class Place(NamedTuple):
    """A user's code on one device."""

    key: str
    owner: object
    kind: _core.DeviceKind
    number: int

    def __str__(self) -> str:
        return "cpu" if self.kind is _core.DeviceKind.cpu else f"{self.kind.name}:{self.number}"


def place_of(key: str, owner: object, device: object) -> Place:
    named = re.fullmatch(r"(cpu)(?::0)?|(cuda|hip)(?::([0-9]{1,4}))?", str(device))
    if named is None:
        raise InputError(f"there is no device '{device}'; use cpu, cuda, cuda:N, hip or hip:N")
    return Place(key, owner, _core.DeviceKind[named[1] or named[2]], int(named[3] or 0))


def torch_stream(place: Place) -> int | None:
    """PyTorch's current stream, if PyTorch is using GPUs."""
    torch = sys.modules.get("torch")
    if place.kind is _core.DeviceKind.cpu or torch is None or not torch.cuda.is_initialized():
        return None
    return int(torch.cuda.current_stream(place.number).cuda_stream)


def current_stream(place: Place) -> int:
    """The stream for work that has no tensor to choose one."""
    chosen = _dlpack.chosen_stream()
    return (torch_stream(place) or 0) if chosen is None else chosen


def _bytes_of(data: Any) -> bytes:
    if hasattr(data, "__torch_function__"):
        import warpsmith._torch as for_torch

        return for_torch.bytes_of(data)
    return bytes(data.tobytes() if hasattr(data, "tobytes") else memoryview(data))


class Variable:
    """The memory of a module's variable, which has `size` bytes.

    A read or a write first waits for the launches on the current stream.
    """

    def __init__(self, place: Place, name: str) -> None:
        self._place = place
        self.name = name
        self.size = _core.variable_size(place, name, current_stream(place))

    def __repr__(self) -> str:
        return f"<warpsmith.Variable {self.name} of {self.size} bytes on {self._place}>"

    def read(self, dtype: Any = None) -> Any:
        """A copy, as a `bytearray`, or with a NumPy type, as a vector of that type."""
        content = _core.read_variable(self._place, self.name, current_stream(self._place))
        if dtype is None:
            return content
        import numpy

        if self.size % (element := numpy.dtype(dtype).itemsize) != 0:
            raise InputError(f"'{self.name}' has {self.size} bytes, and an element has {element}")
        return numpy.frombuffer(content, dtype)

    def write(self, data: Any, offset: int | None = None) -> None:
        """Copies the bytes of an array, a tensor or a bytes-like object, with no conversion.

        They must fill the variable, unless there is an `offset` in bytes.
        """
        content = _bytes_of(data)
        if offset is None and len(content) != self.size:
            raise InputError(
                f"'{self.name}' has {self.size} bytes, but the data has {len(content)}; "
                "check its type, or give an offset to write a part"
            )
        if offset is not None and not 0 <= offset <= self.size - len(content):
            raise InputError(
                f"{len(content)} bytes at offset {offset} do not fit in '{self.name}', "
                f"which has {self.size}"
            )
        stream = current_stream(self._place)
        _core.write_variable(self._place, self.name, stream, content, offset or 0)
