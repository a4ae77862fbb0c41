"""Makes the function for a library kernel from its description.

As `dataclasses` does, it writes the function's source. The function then has real parameters for
`help` and for torch.compile, and a call costs no more than that of one written by hand. For a
kernel that scales x into y, the source amounts to this:

    def scale(x, factor=2.0, *, out=None):
        if out is None:
            out = _framework_of(x).like(x)
        _tensors = _run("scale", (x, out), 0b10, (factor,))
        return _tensors[1]

A tensor that a call leaves out is None until the launch.
"""

import inspect
import keyword
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from . import _core
from ._dispatch import framework_of, run, run_present
from ._errors import InputError
from ._gradients import RULES
from ._shapes import TensorSpec, new_outputs

Function = Callable[..., Any]


def _parameter(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) or name == "out" else name


def _listed(items: Iterable[str]) -> str:
    """The inside of a tuple of any length."""
    return "".join(f"{item}, " for item in items)


def _names(specs: Iterable[TensorSpec]) -> list[str]:
    return [_parameter(spec.name) for spec in specs]


def _read(specs: Iterable[TensorSpec]) -> tuple[TensorSpec, ...]:
    return tuple(spec for spec in specs if spec.direction != "output")


def _spread(kernel: str, out: Any, are_wanted: tuple[Any, ...]) -> tuple[Any, ...]:
    """What the caller gave as `out`, with None for each output that the call lacks."""
    count = len([one for one in are_wanted if one])
    given = out if isinstance(out, (tuple, list)) else (out,)
    present = [tensor for tensor in given if tensor is not None]
    if len(present) != count:
        wanted = "one tensor" if count == 1 else f"a tuple of {count} tensors"
        raise InputError(f"{kernel}: out= takes {wanted}")
    return tuple(present.pop(0) if one else None for one in are_wanted)


class _Option(NamedTuple):
    name: str
    tensors: tuple[TensorSpec, ...]
    omits: list[str]

    def is_flag(self) -> bool:
        """Any other option follows from which tensors a call has."""
        return not self.omits and not _read(self.tensors)

    def condition(self) -> str:
        if self.omits:
            return f"({_parameter(self.omits[0])} is None)"
        if self.is_flag():
            return _parameter(self.name)
        return f"({' or '.join(f'{name} is not None' for name in _names(_read(self.tensors)))})"


class _Source:
    def __init__(self, kernel: "_core.Described") -> None:
        self.name = kernel["name"]
        self.scalars = kernel["scalars"]
        self.rule = RULES.get(self.name)
        self.options = [
            _Option(name, tuple(TensorSpec(*fields) for fields in tensors), omits)
            for name, tensors, has_scalars, omits in kernel["options"]
            if not has_scalars
        ]
        self.own = tuple(TensorSpec(*fields) for fields in kernel["tensors"])
        self.tensors = self.own + tuple(spec for one in self.options for spec in one.tensors)
        self.read = _read(self.tensors)
        self.outputs = tuple(spec for spec in self.tensors if spec.direction == "output")
        self.inputs = _listed(_names(self.read))
        self.numbers = _listed(_parameter(name) for name, _ in self.scalars)
        # For each tensor that a call may lack, the condition under which it has it.
        self.conditions = {
            **{name: f"not {one.condition()}" for one in self.options for name in one.omits},
            **{spec.name: one.condition() for one in self.options for spec in one.tensors},
        }

    def lines(self) -> list[str]:
        body = [*self._allocation(), *self._launch()]
        return [f"def {_parameter(self.name)}({self._parameters()}):", *(f" {one}" for one in body)]

    def _positional(self) -> list[tuple[str, str]]:
        """Each parameter's name, and the source of its default if it has one."""
        tensors = [
            (spec.name, "None" if spec.name in self.conditions else "") for spec in _read(self.own)
        ]
        return [(_parameter(name), default) for name, default in (*tensors, *self.scalars)]

    def _keywords(self) -> dict[str, str]:
        keywords = {}
        for option in self.options:
            keywords.update(dict.fromkeys(_names(_read(option.tensors)), "None"))
            if option.is_flag():
                keywords[_parameter(option.name)] = "False"
        return keywords

    def _parameters(self) -> str:
        positional = self._positional()
        required = max((i + 1 for i, (_, value) in enumerate(positional) if not value), default=0)
        spelled = [name for name, _ in positional[:required]]
        spelled += [f"{name}={value}" for name, value in positional[required:]]
        keywords = [f"{name}={value}" for name, value in self._keywords().items()]
        if self.outputs:
            keywords.append("out=None")
        return _listed([*spelled, "*", *keywords] if keywords else spelled)

    def _input_like(self, output: TensorSpec) -> str:
        form = (output.dtype, output.shape, output.folds_rows)
        alike = (
            spec.name
            for spec in self.read
            if (spec.dtype, spec.shape, spec.folds_rows) == form
            and spec.name not in self.conditions
        )
        return output.like or next(alike, "")

    def _new_output(self, index: int) -> str:
        output = self.outputs[index]
        if model := self._input_like(output):
            new = f"_framework.like({_parameter(model)})"
        else:
            symbols = {one.name: f"(1 if {one.condition()} else 0)" for one in self.options}
            symbols.update({name: _parameter(name) for name, _ in self.scalars})
            values = _listed(f"{name!r}: {value}" for name, value in symbols.items())
            specs = f"_read, (_outputs[{index}],)"
            new = f"_new_outputs({self.name!r}, {specs}, ({self.inputs}), {{{values}}})[0]"
        condition = self.conditions.get(output.name)
        return f"({new} if {condition} else None)" if condition else new

    def _new_outputs(self) -> str:
        """The expression for what `out` would be."""
        news = [self._new_output(i) for i in range(len(self.outputs))]
        return news[0] if len(news) == 1 else f"({_listed(news)})"

    def _allocation(self) -> list[str]:
        if not self.outputs:
            return []
        body = self._with_gradient(self.rule) if self.rule else [f"out = {self._new_outputs()}"]
        body.insert(0, f"_framework = _framework_of({self.inputs})")
        return ["if out is None:", *(f" {line}" for line in body)]

    def _with_gradient(self, rule: Function) -> list[str]:
        """`_gradients.py` says how a rule names what it takes."""
        taken = inspect.signature(rule).parameters
        inputs = _names(self.read)
        tensors = inputs + _names(self.outputs)
        keywords = {name for name, one in taken.items() if one.kind is one.KEYWORD_ONLY}
        constants = [name for name in inputs if name in keywords]
        saved = {name: i for i, name in enumerate(tensors) if name in taken}
        given = [name for name, _ in self._positional()] + list(self._keywords())
        forward = f"{_parameter(self.name)}({self._by_name(given)}out={self._new_outputs()})"
        backward = f"(*_rule({self._by_name(taken)}), {_listed('None' for _ in constants)})"
        known = _listed([*saved, *(f"d{spec.name}" for spec in self.outputs)])
        subjects = {name: f"{self.name}: '{name}'" for name in constants}
        return [
            *(f"{one} = _framework.as_constant({one}, {subjects[one]!r})" for one in constants),
            f"return _framework.with_gradient(lambda {self.inputs}: {forward},"
            f" lambda {known}: {backward}, ({self.inputs}), {tuple(saved.values())})",
        ]

    @staticmethod
    def _by_name(names: Iterable[str]) -> str:
        return _listed(f"{name}={name}" for name in names)

    def _scalars(self) -> str:
        """The library computes the default of a last scalar that is None."""
        if not self.scalars or self.scalars[-1][1] != "None":
            return f"({self.numbers})"
        earlier = _listed(_parameter(name) for name, _ in self.scalars[:-1])
        return f"({earlier}) if {_parameter(self.scalars[-1][0])} is None else ({self.numbers})"

    def _launch(self) -> list[str]:
        lines = []
        names = {spec.name: _parameter(spec.name) for spec in self.read}
        if len(self.outputs) == 1:
            names[self.outputs[0].name] = "out"
        elif self.outputs:
            names.update({spec.name: f"out[{i}]" for i, spec in enumerate(self.outputs)})
            wanted = _listed(self.conditions.get(spec.name, "True") for spec in self.outputs)
            lines.append(f"out = _spread({self.name!r}, out, ({wanted}))")
        key = repr(self.name) + "".join(
            f" + ('+{one.name}' if {one.condition()} else '')" for one in self.options
        )
        tensors = _listed(names[spec.name] for spec in self.tensors)
        written = [i for i, spec in enumerate(self.tensors) if spec.direction != "input"]
        bits = sum(1 << i for i in written)
        lines.append(f"_tensors = _run({key}, ({tensors}), {bits}, {self._scalars()})")
        return [*lines, *self._results(written)]

    def _results(self, written: list[int]) -> list[str]:
        """The kernel's own results keep their places, and those of options follow if they exist."""
        own = ", ".join(f"_tensors[{i}]" for i in written if i < len(self.own))
        others = _listed(f"_tensors[{i}]" for i in written if i >= len(self.own))
        if not others:
            return [f"return {own}"]
        return [
            f"_more = [_one for _one in ({others}) if _one is not None]",
            f"return ({own}, *_more) if _more else ({own})",
        ]


def function_for(kernel: "_core.Described", module: str) -> Function:
    source = _Source(kernel)
    given = {
        "_run": run_present if source.conditions else run,
        "_framework_of": framework_of,
        "_new_outputs": new_outputs,
        "_spread": _spread,
        "_rule": source.rule,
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
