"""GPU kernels at the assembler level, called with the tensors of PyTorch, JAX, NumPy or DLPack."""

import atexit

from . import _core, ops
from ._differentiable import differentiable
from ._dlpack import use_stream
from ._errors import Diagnostic, Error, InputError, KernelFault, KernelWarning, Unavailable
from ._findings import check, set_finding_rules, to_sarif
from ._kernel import Kernel, load
from ._plain import Function, LoadedModule, TensorMap, load_module
from ._reports import Inspection, inspect, lift
from ._text import Module, emit, parse
from ._tuning import use_tuning
from ._variables import Variable

__version__: str = _core.version
__all__ = [
    "Diagnostic",
    "Error",
    "Function",
    "InputError",
    "Inspection",
    "Kernel",
    "KernelFault",
    "KernelWarning",
    "LoadedModule",
    "Module",
    "TensorMap",
    "Unavailable",
    "Variable",
    "check",
    "differentiable",
    "emit",
    "inspect",
    "lift",
    "load",
    "load_module",
    "ops",
    "parse",
    "set_finding_rules",
    "to_sarif",
    "use_stream",
    "use_tuning",
]

atexit.register(_core.close_all)
