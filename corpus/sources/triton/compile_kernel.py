"""Prints the PTX of a source's `kernel`, compiled ahead of time so that no GPU is needed."""

import argparse
import os
import runpy
import sys
import tempfile

try:
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource
except ImportError:
    sys.exit("cannot import Triton: pip install triton==3.5.0")


def compile_kernel(path, target):
    definitions = runpy.run_path(path, run_name="source")
    kernel = definitions["kernel"]
    types = definitions["PARAMETER_TYPES"]
    # As in a launch with aligned arguments; without it nothing is vectorized or pipelined.
    aligned = {(i,): [["tt.divisibility", 16]] for i, name in enumerate(types) if name != "fp32"}
    source = ASTSource(kernel, dict(zip(kernel.arg_names, types, strict=True)), attrs=aligned)
    gpu = GPUTarget("cuda", int(target.removeprefix("sm_")), warp_size=32)
    return triton.compile(source, target=gpu).asm["ptx"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", action="version", version=triton.__version__)
    parser.add_argument("source")
    parser.add_argument("target")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        sys.stdout.write(compile_kernel(arguments.source, arguments.target))


if __name__ == "__main__":
    main()
