"""Lets an eager call of a function of `ops` skip that function's Python code.

The first call of each form, which is its tensors' shapes and types and its other arguments' values,
rehearses the function on placeholders. If that makes one launch, the extension repeats the launch
for every call of the form. So a function must do the same whenever its arguments have one form.
"""

import enum
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from . import _core, _dlpack
from ._call import New, Scalar, Tensor, is_tensor
from ._dispatch import framework_of
from ._rehearsal import Launch, Placeholder

Function = Callable[..., Any]


class Role(enum.IntEnum):
    UNKNOWN = 0
    CONSTANT = 1
    DLPACK_TENSOR = 2


def role_of(value: Any) -> Role:
    """The extension asks once for each type that it does not know."""
    kind = type(value)
    if isinstance(value, type) or "dtype" in (base.__name__ for base in kind.__mro__):
        return Role.CONSTANT
    if hasattr(kind, "__dlpack__") and is_tensor(value) and framework_of(value) is _dlpack:
        return Role.DLPACK_TENSOR
    return Role.UNKNOWN


class Recipe(NamedTuple):
    key: str
    sources: list[tuple[int, Function | None]]
    """For each tensor of the launch, one of the caller's, and any function that makes a new tensor
    beside that one."""
    written: int
    scalars: tuple[Scalar, ...]
    results: Any
    """What the function returns, with the place in the launch of each tensor."""
    new_workspace: Callable[[Tensor, int], Tensor]


def _substituted(value: Any, placeholders: Iterator[Placeholder]) -> Any:
    if isinstance(value, tuple):
        return tuple(_substituted(one, placeholders) for one in value)
    return next(placeholders) if hasattr(type(value), "__dlpack__") else value


def _places_of(results: Any, launch: Launch) -> Any:
    if type(results) is tuple:
        return tuple(_places_of(one, launch) for one in results)
    return None if results is None else launch.tensors.index(results)


def _recipe_for(launch: Launch, results: Any, framework: Any) -> Recipe | None:
    if any(type(one) not in (bool, int, float) for one in launch.scalars):
        return None
    first = next(one.argument for one in launch.tensors if one.argument is not None)
    sources = [
        (first, framework.allocator(one.new)) if one.argument is None else (one.argument, None)
        for one in launch.tensors
    ]
    places = _places_of(results, launch)
    return Recipe(
        launch.key, sources, launch.written, launch.scalars, places, framework.new_workspace
    )


def rehearse(
    function: Function,
    arguments: tuple[Any, ...],
    tensor: Tensor,
    likes: list[tuple[tuple[int, ...], str]],
) -> Recipe | None:
    """There is an argument for each parameter. `likes` describes the tensors among them, in order,
    and `tensor` is one of those."""
    launches: list[Launch] = []
    placeholders = (Placeholder(New(*like), i, launches) for i, like in enumerate(likes))
    try:
        names = function.__code__.co_varnames
        results = function(**dict(zip(names, _substituted(arguments, placeholders), strict=False)))
        (launch,) = launches
        return _recipe_for(launch, results, framework_of(tensor))
    except Exception:  # The function then runs on the real tensors, and any error is its own.
        return None


# With the function's own parameters, a call builds no dict. And with its own code, it has its own
# allowance of compilations in torch.compile.
_WRAPPER = """
def _make(_function, _replay, _modules):
    def {name}({parameters}):
        _compiler = _modules.get("torch.compiler")
        if _compiler is None or not _compiler.is_dynamo_compiling():
            _results = _replay(_function, ({values},))
            if _results is not NotImplemented:
                return _results
        return _function({keywords})
    return {name}
"""


def replayed(function: Function, module: str) -> Function:
    """The function as `module` exports it. Its parameters must all have names."""
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    star = ["*"] if code.co_kwonlyargcount else []
    text = _WRAPPER.format(
        name=function.__name__,
        parameters=", ".join([*names[: code.co_argcount], *star, *names[code.co_argcount :]]),
        values=", ".join(names),
        keywords=", ".join(f"{name}={name}" for name in names),
    )
    made: dict[str, Any] = {}
    exec(compile(text, f"<{module}.{function.__name__}>", "exec"), globals(), made)
    wrapper: Function = made["_make"](function, _core.replay, sys.modules)
    functools.update_wrapper(wrapper, function)
    wrapper.__module__ = module
    wrapper.__defaults__ = function.__defaults__
    wrapper.__kwdefaults__ = function.__kwdefaults__
    return wrapper
