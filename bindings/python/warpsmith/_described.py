"""Makes the function for a library kernel from its description.

As `dataclasses` does, it writes the function's source. The function then has real parameters for
`help` and for torch.compile, and a call costs no more than that of one written by hand. For a
kernel that scales x into y, the source amounts to this:

    def scale(x, factor=2.0, *, out=None):
        if out is None:
            out = _framework_of(x).like(x)
        _tensors = _run("scale", (x, out), 0b10, (factor,))
        return _tensors[1]
"""

import keyword
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _core
from ._dispatch import framework_of, run
from ._errors import InputError
from ._shapes import TensorSpec, new_outputs

Function = Callable[..., Any]


def _parameter(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) or name == "out" else name


def _listed(items: Iterable[str]) -> str:
    """The inside of a tuple of any length."""
    return "".join(f"{item}, " for item in items)


def _counted(kernel: str, out: Any, count: int) -> Any:
    if not isinstance(out, (tuple, list)) or len(out) != count:
        raise InputError(f"{kernel}: out= takes a tuple of {count} tensors")
    return out


class _Source:
    def __init__(self, kernel: "_core.Described") -> None:
        self.kernel = kernel
        self.name = kernel["name"]
        self.tensors = tuple(TensorSpec(*fields) for fields in kernel["tensors"])
        self.read = tuple(spec for spec in self.tensors if spec.direction != "output")
        self.outputs = tuple(spec for spec in self.tensors if spec.direction == "output")
        self.inputs = _listed(_parameter(spec.name) for spec in self.read)
        self.numbers = _listed(_parameter(name) for name, _ in kernel["scalars"])
        # An option with arguments has a place among the others, which a keyword cannot give it.
        self.flags = [
            name for name, has_arguments in kernel["options"].items() if not has_arguments
        ]

    def lines(self) -> list[str]:
        body = [*self._allocation(), *self._launch()]
        return [f"def {_parameter(self.name)}({self._parameters()}):", *(f" {one}" for one in body)]

    def _parameters(self) -> str:
        scalars = _listed(
            f"{_parameter(name)}={default}" if default else _parameter(name)
            for name, default in self.kernel["scalars"]
        )
        keywords = [f"{_parameter(flag)}=False" for flag in self.flags]
        if self.outputs:
            keywords.append("out=None")
        return self.inputs + scalars + (f"*, {_listed(keywords)}" if keywords else "")

    def _input_like(self, output: TensorSpec) -> str | None:
        form = (output.dtype, output.shape, output.folds_rows)
        for spec in self.read:
            if (spec.dtype, spec.shape, spec.folds_rows) == form:
                return _parameter(spec.name)
        return None

    def _new_outputs(self) -> str:
        """The expression for what `out` would be."""
        models = [self._input_like(output) for output in self.outputs]
        if all(models):
            likes = [f"_framework.like({model})" for model in models]
            return likes[0] if len(likes) == 1 else f"({_listed(likes)})"
        symbols = {name: "0" for name in self.kernel["options"]}
        symbols.update({flag: f"(1 if {_parameter(flag)} else 0)" for flag in self.flags})
        symbols.update({name: _parameter(name) for name, _ in self.kernel["scalars"]})
        values = _listed(f"{name!r}: {value}" for name, value in symbols.items())
        computed = f"_new_outputs({self.name!r}, _read, _outputs, ({self.inputs}), {{{values}}})"
        return computed + "[0]" if len(self.outputs) == 1 else computed

    def _allocation(self) -> list[str]:
        if not self.outputs:
            return []
        lines = ["if out is None:", f" _framework = _framework_of({self.inputs})"]
        if not self.kernel["gradient"]:
            return [*lines, f" out = {self._new_outputs()}"]
        rest = self.numbers + _listed(f"{_parameter(one)}={_parameter(one)}" for one in self.flags)
        forward = f"{_parameter(self.name)}({self.inputs}{rest}out={self._new_outputs()})"
        backward = f"_functions[{self.kernel['gradient']!r}](*_given, {rest})"
        return [
            *lines,
            f" return _framework.with_gradient(lambda {self.inputs}: {forward},"
            f" lambda *_given: {backward}, ({self.inputs}))",
        ]

    def _scalars(self) -> str:
        """The library computes the default of a last scalar that is None."""
        scalars = self.kernel["scalars"]
        if not scalars or scalars[-1][1] != "None":
            return f"({self.numbers})"
        earlier = _listed(_parameter(name) for name, _ in scalars[:-1])
        return f"({earlier}) if {_parameter(scalars[-1][0])} is None else ({self.numbers})"

    def _launch(self) -> list[str]:
        lines = []
        names = {spec.name: _parameter(spec.name) for spec in self.read}
        if len(self.outputs) == 1:
            names[self.outputs[0].name] = "out"
        elif self.outputs:
            names.update({spec.name: f"out[{i}]" for i, spec in enumerate(self.outputs)})
            lines.append(f"out = _counted({self.name!r}, out, {len(self.outputs)})")
        key = repr(self.name) + "".join(
            f" + ('+{flag}' if {_parameter(flag)} else '')" for flag in self.flags
        )
        tensors = _listed(names[spec.name] for spec in self.tensors)
        written = [i for i, spec in enumerate(self.tensors) if spec.direction != "input"]
        bits = sum(1 << i for i in written)
        return [
            *lines,
            f"_tensors = _run({key}, ({tensors}), {bits}, {self._scalars()})",
            "return " + ", ".join(f"_tensors[{i}]" for i in written),
        ]


def function_for(
    kernel: "_core.Described", module: str, functions: Mapping[str, Function]
) -> Function:
    """`functions` must have that of its gradient by the time of a call."""
    source = _Source(kernel)
    given = {
        "_run": run,
        "_framework_of": framework_of,
        "_new_outputs": new_outputs,
        "_counted": _counted,
        "_functions": functions,
        "_read": source.read,
        "_outputs": source.outputs,
    }
    name = _parameter(source.name)
    body = "".join(f" {line}\n" for line in source.lines())
    made: dict[str, Any] = {}
    text = f"def _make({_listed(given)}):\n{body} return {name}"
    exec(compile(text, f"<{module}.{name}>", "exec"), globals(), made)
    function: Function = made["_make"](**given)
    function.__module__ = module
    function.__qualname__ = name
    function.__doc__ = kernel["summary"]
    return function
