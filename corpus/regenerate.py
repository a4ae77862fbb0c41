#!/usr/bin/env python3
"""Rewrites the generated folders of the corpus, and has ptxas check every file."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CORPUS = Path(__file__).resolve().parent
SOURCES = CORPUS / "sources"
FOLDERS = ("nvcc", "clang", "triton", "builder", "oddities")
CLANG = "clang-22"
OLDEST_ASSEMBLED_SM = 75
BUILDER_KERNELS = (
    "gemm --target sm_90a",
    "rms_norm --target sm_80 --dtype f32 --shape 64x128",
    "rms_norm --target sm_80 --dtype f16 --shape 64x1001",
    "rms_norm --target sm_86 --dtype bf16 --shape 64x770",
    "rms_norm --target sm_89 --dtype f32 --shape 8x100003",
    "rms_norm --target sm_90a --dtype bf16 --shape 4096x4096",
    "rms_norm --target sm_100 --dtype f16 --shape 8x262144",
    "rms_norm --target sm_120 --dtype f32 --shape 512x2048",
)


class CorpusError(Exception):
    """A tool is missing or has refused its input."""


@dataclass(frozen=True)
class Output:
    name: str
    origin: str
    ptx: str


def find_tool(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise CorpusError(f"cannot find {name}; corpus/README.md lists the tools")
    return os.path.abspath(path)


def run(tool: str, *arguments: str) -> str:
    # LLVM records $PWD in DWARF as the compilation folder, and this name is the same everywhere.
    environment = {**os.environ, "PWD": "/proc/self/cwd", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [find_tool(tool), *arguments]
    result = subprocess.run(
        command, cwd=SOURCES, env=environment, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise CorpusError(f"{' '.join(command)} failed:\n{result.stderr}")
    return result.stdout


@cache
def version_of(tool: str) -> str:
    return str(re.findall(r"\d+\.\d+\.\d+", run(tool, "--version"))[0])


def output_name(stem: str, words: Sequence[str]) -> str:
    parts = [re.sub(r"\W+", "_", word.lstrip("-").removesuffix("=true")) for word in words]
    return ".".join([stem, *parts, "ptx"])


def without_local_paths(ptx: str) -> str:
    ptx = re.sub(r'((?:\.file\s+\d+\s+"|// ))/[^"\n]*?/(?:include|site-packages)/', r"\1", ptx)
    return ptx.replace(f'"{SOURCES}/', '"').replace('"/proc/self/cwd/', '"')


def nvcc_ptx(source: str, target: str, flags: Sequence[str]) -> str:
    return run("nvcc", "-ptx", "-std=c++20", f"-arch={target}", *flags, source, "-o", "-")


def clang_language_flags(source: str, target: str) -> list[str]:
    if source.endswith(".cu"):
        toolkit = Path(find_tool("nvcc")).resolve().parents[1]
        device = ["--cuda-device-only", f"--cuda-gpu-arch={target}", f"--cuda-path={toolkit}"]
        return [*device, "-std=c++20", f"-I{toolkit}/include/cccl"]
    bare = ["--target=nvptx64-nvidia-cuda", f"-march={target}", "--cuda-feature=+ptx88"]
    return [*bare, "-nogpulib", "-Xclang", "-cl-ext=+cl_khr_fp16"]


def clang_ptx(source: str, target: str, flags: Sequence[str]) -> str:
    language = clang_language_flags(source, target)
    return run(CLANG, "-S", *language, "-fdebug-compilation-dir=.", *flags, source, "-o", "-")


def triton_ptx(source: str, target: str, flags: Sequence[str]) -> str:
    return run(sys.executable, "triton/compile_kernel.py", source, target, *flags)


def compiler_version(compiler: str) -> str:
    if compiler == "triton":
        return run(sys.executable, "triton/compile_kernel.py", "--version").strip()
    return version_of(CLANG if compiler == "clang" else compiler)


def compiled_outputs(compiler: str, pattern: str) -> Iterator[Output]:
    """Yields one output for each `Build: COMPILER TARGET FLAGS...` comment in the sources."""
    compile_source = {"nvcc": nvcc_ptx, "clang": clang_ptx, "triton": triton_ptx}[compiler]
    version = compiler_version(compiler)
    for path in sorted(SOURCES.glob(f"*/{pattern}.*")):
        source = path.relative_to(SOURCES).as_posix()
        for build in re.findall(rf"(?://|#) Build: {compiler} (.+)", path.read_text()):
            target, *flags = build.split()
            yield Output(
                name=output_name(path.stem, build.split()),
                origin=f"{compiler} {version}, sources/{source}, {build}",
                ptx=without_local_paths(compile_source(source, target, flags)),
            )


def builder_outputs(warpsmith: str) -> Iterator[Output]:
    for command in BUILDER_KERNELS:
        kernel, *options = command.split()
        yield Output(
            name=output_name(kernel, options[1::2]),
            origin=f"warpsmith {version_of(warpsmith)}, emit {command}",
            ptx=run(warpsmith, "emit", kernel, *options),
        )


def write_folder(folder: Path, outputs: Sequence[Output], pattern: str) -> None:
    folder.mkdir(exist_ok=True)
    for stale in folder.glob(f"{pattern}.*ptx"):
        stale.unlink()
    for output in outputs:
        (folder / output.name).write_text(f"// Origin: {output.origin}\n{output.ptx}")


def assemble(path: Path) -> None:
    match = re.search(r"\.target\s.*?(?:sm|compute)_(\d+)([af]?)", path.read_text("latin-1"))
    if match is None:
        raise CorpusError(f"{path} names no target")
    target = f"sm_{max(int(match[1]), OLDEST_ASSEMBLED_SM)}{match[2]}"
    with tempfile.TemporaryDirectory() as scratch:
        run("ptxas", "-c", f"-arch={target}", str(path), "-o", f"{scratch}/module.o")


def regenerate(name: str, pattern: str, warpsmith: str) -> None:
    folder = CORPUS / name
    if name == "builder":
        write_folder(folder, list(builder_outputs(warpsmith)), "*")
    elif name != "oddities":
        write_folder(folder, list(compiled_outputs(name, pattern)), pattern)
    files = sorted(folder.glob(f"{pattern}.*ptx"))
    for path in files:
        assemble(path)
    print(f"{name}: ptxas accepts all {len(files)} files")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", action="append", choices=FOLDERS, help="default: all of them")
    parser.add_argument("--source", default="*", help="a source's name, without its extension")
    parser.add_argument(
        "--warpsmith",
        type=os.path.abspath,
        default=str(CORPUS.parent / "build/bin/warpsmith"),
        help="default: build/bin/warpsmith",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    try:
        find_tool("ptxas")
        for name in arguments.folder or FOLDERS:
            regenerate(name, arguments.source, arguments.warpsmith)
    except CorpusError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
