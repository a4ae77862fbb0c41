import inspect
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnostic:
    """One finding. A line or column of 0, and an empty string, mean that it is not known."""

    severity: Literal["error", "warning"]
    kind: str
    message: str
    line: int
    column: int
    text: str
    """All of it, as the command line prints it."""
    file: str = ""
    kernel: str = ""
    origin: str = ""
    """The source line that the instruction came from, such as "gemm.cpp:42"."""
    source_line: str = ""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """Everything that Warpsmith raises. Its text is the whole diagnostic."""

    findings: Sequence[Diagnostic] = ()
    """What the library found. A `KernelFault` may have several."""


class InputError(Error, ValueError):
    """An argument, a module or a signature is at fault."""


class Unavailable(Error, RuntimeError):
    """The machine lacks a driver, a GPU or memory."""


class KernelFault(Error, RuntimeError):
    """The CPU device has found a race, a deadlock or another fault in a kernel."""


class KernelWarning(RuntimeWarning):
    """A kernel loads, but its text is doubtful, it loses speed, or the cache is in trouble."""


def warn(text: str) -> None:
    """The extension calls this too. The warning names the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, KernelWarning, stacklevel=level)
