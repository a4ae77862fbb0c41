"""GPU kernels at the assembler level, called with the tensors of PyTorch, JAX, NumPy or DLPack."""

import atexit

from . import _core, ops
from ._differentiable import differentiable
from ._dlpack import use_stream
from ._errors import Diagnostic, Error, InputError, KernelFault, KernelWarning, Unavailable
from ._findings import check, set_finding_rules, to_sarif
from ._kernel import Kernel, load
from ._text import Module, emit, parse
from ._tuning import use_tuning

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
    "set_finding_rules",
    "to_sarif",
    "use_stream",
    "use_tuning",
]

atexit.register(_core.close_all)
