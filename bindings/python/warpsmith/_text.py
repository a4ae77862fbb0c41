"""PTX and AMDGCN as text: reading, parsing and emitting them."""

import os
from pathlib import Path
from typing import TypeAlias

from . import _core
from ._core import Module
from ._errors import InputError

__all__ = ["Module", "Source", "emit", "parse", "read"]

Source: TypeAlias = str | bytes | os.PathLike[str]
"""Content, or a file. A `str` is content if it has a line break or a brace."""

MOST_FILE_BYTES = 1 << 30


def read(source: Source | Module, name: str) -> tuple[bytes, str]:
    """The bytes, and their file's name or else `name`."""
    if isinstance(source, Module):
        return _core.emit(source, False), source.name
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
