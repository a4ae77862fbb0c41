import inspect
import warnings


class Error(Exception):
    """Everything that Warpsmith raises. Its text is the whole diagnostic."""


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
