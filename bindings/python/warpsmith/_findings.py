"""Checking assembly, and choosing which findings count."""

from collections.abc import Iterable

from . import _core
from ._core import Module
from ._errors import Diagnostic, InputError, warn
from ._text import Source, read

Kinds = str | Iterable[str]

_process_rules: tuple[list[str], list[str]] = ([], [])


def _listed(kinds: Kinds) -> list[str]:
    return [kinds] if isinstance(kinds, str) else list(kinds)


def check(
    source: Source | Module, *, target: str | None = None, allow: Kinds = (), deny: Kinds = ()
) -> list[Diagnostic]:
    """Returns the errors and warnings in PTX or AMDGCN. `target` serves a module that names none.

    `allow` and `deny` are as in `set_finding_rules`, and apply to this call alone.
    """
    text, name = read(source, "")
    return _core.check(text, name, target or "", _listed(allow), _listed(deny))


def set_finding_rules(*, allow: Kinds = (), deny: Kinds = ()) -> None:
    """Sets the rules for every later load and launch in this process, replacing earlier rules.

    `allow` drops findings: "KIND" drops all of that kind, and "KIND:TEXT" those whose location or
    kernel name contains TEXT. `deny` makes the warnings of a kind errors.
    """
    global _process_rules
    rules = (_listed(allow), _listed(deny))
    _core.set_finding_rules(*rules)
    _process_rules = rules


def require_valid(text: bytes, name: str) -> None:
    """Checks a module that is being loaded, under the rules of the process."""
    found = _core.check(text, name, "", *_process_rules)
    if errors := [one for one in found if one.severity == "error"]:
        refusal = InputError("\n".join(error.text for error in errors))
        refusal.findings = errors
        raise refusal
    for warning in found:
        warn(warning.text)


def to_sarif(findings: Iterable[Diagnostic]) -> str:
    """Returns the findings as a SARIF 2.1.0 log, which CI services and editors can display."""
    return _core.to_sarif(list(findings))
