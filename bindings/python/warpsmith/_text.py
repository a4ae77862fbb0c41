"""PTX and AMDGCN as text: reading, parsing, checking and emitting them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from . import _core
from ._core import Module
from ._errors import InputError

__all__ = ["Diagnostic", "Module", "Source", "check", "emit", "parse", "read"]

Source: TypeAlias = str | bytes | os.PathLike[str]
"""Content, or a file. A `str` is content if it has a line break or a brace."""

MOST_FILE_BYTES = 1 << 30


@dataclass(frozen=True)
class Diagnostic:
    severity: Literal["error", "warning"]
    kind: str
    message: str
    line: int
    column: int
    text: str
    """All of it, as the command line prints it."""

    def __str__(self) -> str:
        return self.text


def read(source: Source, name: str) -> tuple[bytes, str]:
    """The bytes, and their file's name or else `name`."""
    if isinstance(source, bytes):
        return source, name
    if isinstance(source, str) and any(mark in source for mark in "\n{"):
        return source.encode(errors="surrogateescape"), name
    name = os.fsencode(source).decode(errors="replace")
    return read_file(Path(source), name), name


def read_file(path: Path, name: str) -> bytes:
    """Refuses a large file before it is read, and an endless one as it passes the limit."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        content = bytearray()
        while size <= MOST_FILE_BYTES and (chunk := file.read(1 << 20)):
            content += chunk
            size = len(content)
    if size > MOST_FILE_BYTES:
        raise InputError(f"{name}: error: the file is larger than the limit of 1 GiB [limit]")
    return bytes(content)


def parse(source: Source) -> Module:
    """Raises `InputError` at the first syntax error."""
    return _core.parse(*read(source, ""))


def emit(module: Module, *, canonical: bool = False) -> str:
    """The text as it was parsed, or in canonical layout. Bytes outside UTF-8 come as surrogates."""
    return _core.emit(module, canonical).decode(errors="surrogateescape")


def check(source: Source | Module, *, target: str | None = None) -> list[Diagnostic]:
    """Every error and warning. `target` serves a module that names none."""
    if isinstance(source, Module):
        text, name = _core.emit(source, False), source.name
    else:
        text, name = read(source, "")
    return [Diagnostic(*fields) for fields in _core.check(text, name, target)]
