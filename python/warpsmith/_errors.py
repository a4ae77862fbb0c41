class Error(Exception):
    """Everything that Warpsmith raises. Its text is the whole diagnostic."""


class InputError(Error, ValueError):
    """An argument, a module or a signature is at fault."""


class Unavailable(Error, RuntimeError):
    """The machine lacks a driver, a GPU or memory."""


class KernelFault(Error, RuntimeError):
    """The CPU device has found a race, a deadlock or another fault in a kernel."""
