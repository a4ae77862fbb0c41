"""GPU kernels at the assembler level, called with the tensors of PyTorch, JAX, NumPy or DLPack."""

import atexit

from . import _core, ops
from ._differentiable import differentiable
from ._dlpack import use_stream
from ._errors import Error, InputError, KernelFault, KernelWarning, Unavailable
from ._kernel import Kernel, load
from ._text import Diagnostic, Module, check, emit, parse

__version__: str = _core.version
__all__ = [
    "Diagnostic",
    "Error",
    "InputError",
    "Kernel",
    "KernelFault",
    "KernelWarning",
    "Module",
    "Unavailable",
    "check",
    "differentiable",
    "emit",
    "load",
    "ops",
    "parse",
    "use_stream",
]

atexit.register(_core.close_all)
