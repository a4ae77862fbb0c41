"""Writes files and reads JSON by the same rules as the library."""

import errno
import json
import os
import secrets
import shutil
from pathlib import Path
from typing import Any

MOST_JSON_BYTES = 16 << 20
WRITE_BITS = 0o222


def write_file(path: Path, text: str) -> None:
    """In one step, so that a failure leaves the old file whole. Its mode and links to it stay."""
    if is_stream(path):
        with path.open("ab") as stream:
            stream.write(text.encode())
        return
    target = Path(os.path.realpath(path))
    exists = os.path.lexists(target)
    if exists and not (target.stat().st_mode & WRITE_BITS and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    draft = target.with_name(f"{target.name}.{secrets.token_hex(8)}.part")
    try:
        draft.touch(0o600 if exists else 0o666, exist_ok=False)
        draft.write_bytes(text.encode())
        if exists:
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """A device, a pipe, or a descriptor of this process, which /dev/stdout is a link to."""
    linked = path.parent / path.readlink() if path.is_symlink() else path
    is_descriptor = os.path.realpath(linked.parent) == os.path.realpath("/proc/self/fd")
    return is_descriptor or (path.exists() and not path.is_file())


def read_json(path: Path) -> Any:
    """Raises `ValueError` for anything but JSON of a sane size in which no key is repeated."""
    with path.open("rb") as file:
        content = file.read(MOST_JSON_BYTES + 1)
    if len(content) > MOST_JSON_BYTES:
        raise ValueError("it is larger than the limit of 16 MiB")
    try:
        return json.loads(content, object_pairs_hook=object_of)
    except RecursionError as error:
        raise ValueError("it nests too deeply") from error


def object_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f'the key "{key}" appears twice')
        members[key] = value
    return members
