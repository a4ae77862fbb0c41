#!/usr/bin/env python3
"""Rewrites amdgcn_clang/ from sources/hip/."""

import re
import sys

from regenerate import CLANG, CORPUS, SOURCES, CorpusError, output_name, run, version_of

HEADERLESS_HIP = ("-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-fuse-cuid=none")


def main() -> None:
    folder = CORPUS / "amdgcn_clang"
    outputs = {}
    for path in sorted(SOURCES.glob("hip/*.hip")):
        source = path.relative_to(SOURCES).as_posix()
        for build in re.findall(r"// Build: amdgcn (.+)", path.read_text()):
            target, *flags = build.split()
            options = (f"--offload-arch={target}", "-fdebug-compilation-dir=.", *flags)
            text = run(CLANG, "-S", *HEADERLESS_HIP, *options, source, "-o", "-")
            name = output_name(path.stem, build.split()).removesuffix("ptx") + "s"
            origin = f"clang {version_of(CLANG)}, sources/{source}, {build}"
            outputs[name] = f"; Origin: {origin}\n{text}"
    for stale in folder.glob("*.s"):
        stale.unlink()
    for name, text in outputs.items():
        (folder / name).write_text(text)


if __name__ == "__main__":
    try:
        main()
    except CorpusError as error:
        sys.exit(f"error: {error}")
