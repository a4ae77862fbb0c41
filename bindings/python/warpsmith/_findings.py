"""Checking assembly, and choosing which findings count."""

from collections.abc import Iterable

from . import _core
from ._core import Module
from ._errors import Diagnostic
from ._text import Source, read

Kinds = str | Iterable[str]


def _listed(kinds: Kinds) -> list[str]:
    return [kinds] if isinstance(kinds, str) else list(kinds)


def check(
    source: Source | Module, *, target: str | None = None, allow: Kinds = (), deny: Kinds = ()
) -> list[Diagnostic]:
    """Returns the errors and warnings in PTX or AMDGCN. `target` serves a module that names none.

    `allow` and `deny` are as in `set_finding_rules`, and apply to this call alone.
    """
    if isinstance(source, Module):
        text, name = _core.emit(source, False), source.name
    else:
        text, name = read(source, "")
    return _core.check(text, name, target or "", _listed(allow), _listed(deny))


def set_finding_rules(*, allow: Kinds = (), deny: Kinds = ()) -> None:
    """Sets the rules for every later load and launch in this process, replacing earlier rules.

    `allow` drops findings: "KIND" drops all of that kind, and "KIND:TEXT" those whose location or
    kernel name contains TEXT. `deny` makes the warnings of a kind errors.
    """
    _core.set_finding_rules(_listed(allow), _listed(deny))


def to_sarif(findings: Iterable[Diagnostic]) -> str:
    """Returns the findings as a SARIF 2.1.0 log, which CI services and editors can display."""
    return _core.to_sarif(list(findings))
