"""Compiles the sources with no GPU, and with no local paths in the output."""

import os
import re
import runpy
import subprocess
import tempfile
from pathlib import Path

from launches import Kernel
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.compiler import compile as compile_triton

SOURCES = Path(__file__).resolve().parent / "sources"
WARP_SIZE = 32
TRITON_SCRATCH_POINTERS = ({"s64": 0}, {"s64": 0})


def without_path_hashes(ptx: str) -> str:
    """nvcc puts a hash of the source's folder in the names of internal symbols."""
    return re.sub(r"(_INTERNAL_|_GLOBAL__N__)[0-9a-f]{8}", r"\g<1>00000000", ptx)


def from_nvcc(
    name: str, threads: int, target: str = "sm_90a", debug: bool = False, shared_bytes: int = 0
) -> Kernel:
    flags = ["-G"] if debug else ["-DNDEBUG"]
    command = ["nvcc", "-ptx", "-std=c++20", f"-arch={target}", *flags, f"{name}.cu", "-o", "-"]
    # DWARF records $PWD as the compilation folder, and this name is the same everywhere.
    environment = {**os.environ, "PWD": "/proc/self/cwd"}
    ptx = subprocess.check_output(command, cwd=SOURCES, env=environment, text=True)
    ptx = re.sub(r'(\.file\s+\d+\s+")[^"\n]*/', r"\1", ptx)
    return Kernel(name, without_path_hashes(ptx), threads, shared_bytes)


def from_triton(name: str, sm: int = 90) -> Kernel:
    definitions = runpy.run_path(str(SOURCES / f"{name}.py"), run_name="source")
    function = definitions[name]
    types = definitions["PARAMETER_TYPES"]
    # Pipelining needs this promise: every pointer and integer argument is a multiple of 16.
    aligned = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types) if kind != "fp32"}
    source = ASTSource(function, dict(zip(function.arg_names, types, strict=True)), attrs=aligned)
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(TRITON_CACHE_DIR=cache, TRITON_DISABLE_LINE_INFO="1")
        target = GPUTarget("cuda", sm, WARP_SIZE)
        compiled = compile_triton(source, target=target, options={"num_stages": 3})
        ptx = compiled.asm["ptx"]
    threads = compiled.metadata.num_warps * WARP_SIZE
    return Kernel(name, ptx, threads, compiled.metadata.shared, TRITON_SCRATCH_POINTERS)
