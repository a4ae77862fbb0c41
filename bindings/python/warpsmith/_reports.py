"""`lift` and `inspect`, as the command line has them."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from . import _core
from ._kernel import Kernel
from ._scalars import as_count
from ._text import Module, Source, read


def lift(
    source: Source | Module,
    *,
    main: bool = False,
    target: str | None = None,
    symbols: Mapping[str, int] | None = None,
    include_folders: Iterable[str | os.PathLike[str]] = (),
) -> str:
    """Translates PTX or AMDGCN into builder C++ that emits it. `main` adds a `main` that prints it.

    The other options are for AMDGCN: its target if it names none, symbols to set before its first
    line, and folders to search for included files.
    """
    if isinstance(include_folders, (str, os.PathLike)):
        include_folders = [include_folders]
    folders = [os.fspath(folder) for folder in include_folders]
    code = _core.lift(*read(source, ""), target or "", bool(main), dict(symbols or {}), folders)
    return code.decode(errors="surrogateescape")


@dataclass(frozen=True, repr=False)
class Inspection:
    """What the assembler makes of a module. Printing it gives the command line's report."""

    kernels: list[dict[str, Any]]
    """For each kernel, the keys of `warpsmith inspect --json`, such as "registers"."""
    notes: list[str]
    """What the report lacks, and why."""
    text: str

    def __repr__(self) -> str:
        return self.text


def inspect(
    source: Source | Module | Kernel,
    *,
    target: str | None = None,
    threads: int | None = None,
    shared_bytes: int | None = None,
    sass: bool = False,
    ptxas: str | os.PathLike[str] = "ptxas",
) -> Inspection:
    """Reports the registers, spills, occupancy and loops of PTX, AMDGCN or a bundle, with no GPU.

    `threads` and `shared_bytes` describe a block, for the occupancy. `sass` adds the machine code.
    PTX needs `ptxas`, and for its loops and code, `nvdisasm`.
    """
    content, name = source._source[:2] if isinstance(source, Kernel) else read(source, "")
    text, as_json = _core.inspect(
        content,
        name,
        target or "",
        os.fsencode(ptxas),
        None if threads is None else as_count("threads", threads, least=1),
        None if shared_bytes is None else as_count("shared_bytes", shared_bytes),
        bool(sass),
    )
    report = json.loads(as_json)
    return Inspection(report["kernels"], report["notes"], text)
