"""A user's own kernels."""

import json
from collections.abc import Mapping
from typing import Any

from . import _core
from ._call import Scalar, Tensor, as_tuple
from ._dispatch import run, split_arguments
from ._errors import InputError
from ._findings import require_valid
from ._shapes import Form, TensorSpec, form_of, new_outputs, suits
from ._text import Source, read
from ._variables import Variable, place_of


class Kernel:
    """A kernel with a signature, from `load`.

    Call it with the tensors that it reads, in the signature's order, and then its scalars, in order
    or by name. It gives the tensor that it writes, or a tuple of them. Outputs are allocated unless
    they are given as `out`. A pickled or deep copy is another load of the same code.
    `variants` has the names of a bundle's variants, among which each call chooses.
    """

    def __init__(self, loaded: "_core.Loaded") -> None:
        self.name = loaded["key"].partition("@")[0]
        self.signature: dict[str, Any] = json.loads(loaded["signature"])
        self._key = loaded["key"]
        self._owner = loaded["owner"]
        self._source = (loaded["bundle"], loaded["name"], self.name)
        self._tensors = tuple(TensorSpec(*fields) for fields in loaded["tensors"])
        self._read, self._outputs, _ = form_of(self._tensors)
        self.variants = tuple(name for name, _, _ in loaded["variants"])
        forms = tuple(
            form_of((TensorSpec(*fields) for fields in tensors), condition)
            for _, tensors, condition in loaded["variants"]
        )
        # Variants that agree on their tensors need no choice here, and so add no guard to a graph.
        differ = any((form.read, form.outputs) != (self._read, self._outputs) for form in forms)
        self._forms = forms if differ else ()
        self._scalars = tuple(loaded["scalars"])
        self._written = sum(
            1 << i for i, spec in enumerate(self._tensors) if spec.direction != "input"
        )
        results = [spec for spec in self._tensors if spec.direction != "input"]
        self._changed = {
            i: results.index(spec) for i, spec in enumerate(self._read) if spec in results
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, self._source

    def __copy__(self) -> "Kernel":
        return self

    def __repr__(self) -> str:
        names = ", ".join((*(spec.name for spec in self._read), *self._scalars))
        return f"<warpsmith.Kernel {self.name}({names})>"

    def variable(self, name: str, device: object) -> Variable:
        """One of the module's variables. Each device, named as for `load_module`, has its own."""
        return Variable(place_of(self._key, self._owner, device), name)

    def __call__(self, *arguments: Any, out: Any = None, **named: Scalar) -> Any:
        inputs, numbers = split_arguments(arguments)
        if misplaced := [spec.name for spec in self._read if spec.name in named]:
            raise InputError(f"{self.name}: pass the tensor '{misplaced[0]}' in order, not by name")
        self._require_count(inputs, self._read, "it takes")
        scalars = self._ordered_scalars(numbers, named)
        outputs = () if out is None else as_tuple(out)
        if out is None:
            symbols = dict(zip(self._scalars, scalars, strict=True))
            form = self._form_for(inputs, symbols)
            outputs = new_outputs(self.name, form.read, form.outputs, inputs, symbols)
        self._require_count(outputs, self._outputs, "out= takes")
        unread, unwritten = list(inputs), list(outputs)
        tensors = tuple(
            (unwritten if spec.direction == "output" else unread).pop(0) for spec in self._tensors
        )
        tensors = run(self._key, tensors, self._written, scalars)
        results = tuple(tensor for i, tensor in enumerate(tensors) if self._written >> i & 1)
        return results[0] if len(results) == 1 else results

    def _form_for(self, inputs: tuple[Tensor, ...], symbols: dict[str, Scalar]) -> Form:
        """If no variant suits the inputs, the launch says why."""
        for form in self._forms:
            if suits(form, inputs, symbols):
                return form
        return Form(self._read, self._outputs)

    def _require_count(
        self, given: tuple[Tensor, ...], specs: tuple[TensorSpec, ...], subject: str
    ) -> None:
        if len(given) != len(specs):
            names = ", ".join(spec.name for spec in specs)
            raise InputError(f"{self.name}: {subject} the tensors ({names}), but got {len(given)}")

    def _ordered_scalars(
        self, numbers: tuple[Scalar, ...], named: dict[str, Scalar]
    ) -> tuple[Scalar, ...]:
        rest = self._scalars[len(numbers) :]
        if len(numbers) > len(self._scalars) or sorted(named) != sorted(rest):
            raise InputError(
                f"{self.name}: it takes the scalars ({', '.join(self._scalars)}), "
                f"but got {len(numbers)} in order and ({', '.join(named)}) by name"
            )
        return (*numbers, *(named[name] for name in rest))


def load(
    source: Source,
    signature: Source | Mapping[str, Any] | None = None,
    *,
    kernel: str | None = None,
    check: bool = True,
) -> Kernel:
    """Takes a compiled bundle, or PTX or AMDGCN and its signature (a dict or JSON).

    `kernel` picks one of several. The text is checked as by `warpsmith.check`: its errors raise
    `InputError`, and its warnings are a `KernelWarning`. `check=False` is for instructions that are
    newer than the checker. Each load has its own module variables. It is compiled for a device at
    its first launch there, and is freed with the `Kernel`.
    """
    if isinstance(signature, Mapping):
        signature = json.dumps({"kernel": kernel or "", **signature})
    text, name = read(signature, "<signature>") if signature is not None else (None, "")
    loaded = _core.load(*read(source, ""), text, name, kernel or "")
    if check:
        for module in loaded["modules"]:
            require_valid(*module)
    return Kernel(loaded)


def _load_again(bundle: bytes, name: str, entry: str) -> Kernel:
    """Pickles name this function."""
    return Kernel(_core.load(bundle, name, None, "", entry))
