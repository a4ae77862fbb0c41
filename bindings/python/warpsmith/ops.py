"""The kernel library. Host tensors run on the CPU device, and none is ever copied.

Each function allocates its result, unless it is given as `out`. Most then have gradients in PyTorch
and JAX. The rows of a row kernel's tensor, of any rank, lie along its last dimension.
"""

from typing import TYPE_CHECKING

from . import _core
from ._described import Function, function_for
from ._gemm import Activation as Activation
from ._gemm import gemm as gemm
from ._gemm import gemm_fp8_blockwise as gemm_fp8_blockwise
from ._gemm import grouped_gemm as grouped_gemm
from ._replay import replayed

# Every kernel of the library that has no function above gets one from its description.
_functions: dict[str, Function] = {}
for _kernel in _core.library():
    _name = _kernel["name"]
    _function = globals().get(_name) or function_for(_kernel, __name__)
    _functions[_name] = replayed(_function, __name__)
globals().update(_functions)
globals()["__all__"] = list(_functions)  # A type checker takes only a literal list.

if TYPE_CHECKING:

    def __getattr__(name: str) -> Function: ...
