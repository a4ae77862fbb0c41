"""Describes launch cases and writes them in the format of docs/cli.md."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
UNWRITTEN = 0xCD
STORAGE = {"u8": "u1", "s8": "i1", "s32": "<i4", "u32": "<u4", "f16": "<f2", "f32": "<f4"}


@dataclass(frozen=True)
class Buffer:
    name: str
    description: dict[str, object]
    files: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Kernel:
    name: str
    ptx: str
    threads: int
    shared_bytes: int = 0
    hidden_args: tuple[dict[str, int], ...] = ()


@dataclass(frozen=True)
class Case:
    kernel: Kernel
    grid: list[int]
    args: list[Buffer | dict[str, float]]
    cluster: list[int] | None = None


def bf16_bits(values: Array) -> Array:
    bits = values.astype("<f4").view("<u4")
    rounded: Array = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
    return rounded.astype("<u2")


def encode(values: Array, dtype: str) -> bytes:
    stored = bf16_bits(values) if dtype == "bf16" else values.astype(STORAGE[dtype])
    return bytes(stored.tobytes())


def normal(rng: Generator, dtype: str, *shape: int) -> Array:
    """Gives float64 values that `dtype` holds exactly, so a reference sees the kernel's inputs."""
    values = rng.standard_normal(shape)
    if dtype == "bf16":
        return (bf16_bits(values).astype("<u4") << 16).view("<f4").astype(np.float64)
    return values.astype(STORAGE[dtype]).astype(np.float64)


def integers(rng: Generator, *shape: int) -> Array:
    """Gives values small enough that no sum of them overflows."""
    return rng.integers(-10_000, 10_000, shape)


def given(name: str, values: Array, dtype: str = "s32") -> Buffer:
    return Buffer(name, {"file": f"{name}.bin"}, {f"{name}.bin": encode(values, dtype)})


def expected(
    name: str, values: Array, dtype: str = "s32", fill: int = UNWRITTEN, **tolerance: float
) -> Buffer:
    data = encode(values, dtype)
    description: dict[str, object] = {"bytes": len(data), "fill": fill, "expect": f"{name}.bin"}
    if tolerance:
        description |= {"dtype": dtype, **tolerance}
    return Buffer(name, description, {f"{name}.bin": data})


def describe(case: Case) -> dict[str, object]:
    kernel = case.kernel
    args = [{"buffer": arg.name} if isinstance(arg, Buffer) else arg for arg in case.args]
    launch = {
        "kernel": kernel.name,
        "grid": case.grid,
        "block": [kernel.threads],
        "cluster": case.cluster,
        "shared_bytes": kernel.shared_bytes,
        "buffers": {arg.name: arg.description for arg in case.args if isinstance(arg, Buffer)},
        "args": [*args, *kernel.hidden_args],
    }
    return {key: value for key, value in launch.items() if value}


def format_value(value: object) -> str:
    """Puts each buffer on a line of its own, and any other value on one line."""
    if not isinstance(value, dict):
        return json.dumps(value)
    lines = [f'    "{name}": {json.dumps(entry)}' for name, entry in value.items()]
    return "{\n" + ",\n".join(lines) + "\n  }"


def write_case(folder: Path, case: Case) -> None:
    folder.mkdir(exist_ok=True)
    for stale in folder.glob("*.bin"):
        stale.unlink()
    lines = [f'  "{key}": {format_value(value)}' for key, value in describe(case).items()]
    (folder / "launch.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    (folder / "kernel.ptx").write_text(case.kernel.ptx)
    for arg in case.args:
        if isinstance(arg, Buffer):
            for name, data in arg.files.items():
                (folder / name).write_bytes(data)
