"""Runs `warpsmith bench`, and then times the baselines that only PyTorch offers.

The method is that of docs/performance.md. It needs a GPU, and PyTorch 2.8 or later.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

Launcher = Callable[[], object]
# Makes a new set of inputs, and gives the launch that uses them.
Maker = Callable[[list[int], Any, str], Launcher]

ROTATED_BYTES = 150e6
GRAPH_MICROSECONDS = 8000
REST_SECONDS = 0.03
ROUNDS = 7
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


def compiled_on(
    function: Callable[..., Any], *shapes: list[int], dtype: Any, device: str
) -> Launcher:
    inputs = [torch.randn(shape, dtype=dtype, device=device) for shape in shapes]
    compiled = torch.compile(function, dynamic=False, fullgraph=True)
    return lambda: compiled(*inputs)


def rms_norm(x: Any, weight: Any) -> Any:
    return functional.rms_norm(x, weight.shape, weight, 1e-6)


def rms_norm_residual(x: Any, residual: Any, weight: Any) -> Any:
    total = x + residual
    return total, rms_norm(total, weight)


def layer_norm(x: Any, weight: Any, bias: Any) -> Any:
    return functional.layer_norm(x, weight.shape, weight, bias)


def softmax(x: Any) -> Any:
    return functional.softmax(x, -1)


def swiglu(gate: Any, up: Any) -> Any:
    return functional.silu(gate) * up


def gemm_swiglu(a: Any, b: Any) -> Any:
    return swiglu(*(a @ b.T).chunk(2, -1))


def row_kernel(function: Callable[..., Any], matrices: int, vectors: int) -> Maker:
    def make(shape: list[int], dtype: Any, device: str) -> Launcher:
        shapes = [shape] * matrices + [shape[1:]] * vectors
        return compiled_on(function, *shapes, dtype=dtype, device=device)

    return make


def make_gemm_swiglu(shape: list[int], dtype: Any, device: str) -> Launcher:
    m, n, k = shape
    return compiled_on(gemm_swiglu, [m, k], [n, k], dtype=dtype, device=device)


def make_grouped_gemm(shape: list[int], dtype: Any, device: str) -> Launcher:
    groups, m, n, k = shape
    a = torch.randn(groups * m, k, dtype=dtype, device=device)
    b = torch.randn(groups, n, k, dtype=dtype, device=device).transpose(1, 2)
    offsets = torch.arange(m, groups * m + 1, m, dtype=torch.int32, device=device)
    return lambda: torch._grouped_mm(a, b, offs=offsets)


def attention(is_causal: bool) -> Maker:
    def make(shape: list[int], dtype: Any, device: str) -> Launcher:
        q, k, v = (torch.randn(shape, dtype=dtype, device=device) for _ in range(3))

        def launch() -> object:
            with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
                return functional.scaled_dot_product_attention(q, k, v, is_causal=is_causal)

        return launch

    return make


BASELINES: dict[str, tuple[str, Maker]] = {
    "gemm_swiglu": ("cuBLAS, torch.compile", make_gemm_swiglu),
    "grouped_gemm": ("torch._grouped_mm", make_grouped_gemm),
    "rms_norm": ("torch.compile", row_kernel(rms_norm, 1, 1)),
    "rms_norm_residual": ("torch.compile", row_kernel(rms_norm_residual, 2, 1)),
    "layer_norm": ("torch.compile", row_kernel(layer_norm, 1, 2)),
    "softmax": ("torch.compile", row_kernel(softmax, 1, 0)),
    "swiglu": ("torch.compile", row_kernel(swiglu, 2, 0)),
    "attention": ("cuDNN", attention(is_causal=False)),
    "attention_causal": ("cuDNN", attention(is_causal=True)),
}


def replayer(launchers: list[Launcher], laps: int) -> Callable[[], float]:
    """Gives a function that replays a graph of launches, and gives the microseconds of one."""
    graph = torch.cuda.CUDAGraph()
    outputs: list[object] = [None] * len(launchers)  # So that outputs rotate as the inputs do.
    with torch.cuda.graph(graph):
        for _ in range(laps):
            for index, launch in enumerate(launchers):
                outputs[index] = launch()

    def replay() -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        time.sleep(REST_SECONDS)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        return 1000 * float(start.elapsed_time(end)) / (laps * len(launchers))

    replay()  # The first one uploads the graph.
    return replay


def time_baseline(make: Maker, result: dict[str, Any]) -> float:
    torch.compiler.reset()
    count = min(math.ceil(ROTATED_BYTES / result["bytes"]), 512)
    launchers = [make(result["shape"], DTYPES[result["dtype"]], "cuda") for _ in range(count)]
    for launch in launchers:
        launch()
    laps = math.ceil(GRAPH_MICROSECONDS / (replayer(launchers, 1)() * count))
    replay = replayer(launchers, laps)
    return statistics.median(replay() for _ in range(ROUNDS))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=list(BASELINES), metavar="KERNEL")
    parser.add_argument("--warpsmith", default="build/bin/warpsmith", help="the program")
    parser.add_argument("--json", type=Path, help="write the results, with pytorch_us, here")
    options = parser.parse_args()
    if unknown := set(options.kernels) - set(BASELINES):
        parser.error(f"PyTorch has no baseline for {', '.join(sorted(unknown))}")
    if not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU")

    with tempfile.NamedTemporaryFile("r") as file:
        command = [options.warpsmith, "bench", *options.kernels, "--json", file.name]
        if status := subprocess.run(command, check=False).returncode:
            return status
        report = json.load(file)
    print(f"\nAgainst PyTorch {torch.__version__}")
    for result in report["results"]:
        name, make = BASELINES[result["kernel"]]
        result.update(pytorch=name, pytorch_us=time_baseline(make, result))
        problem = f"{result['kernel']} {result['dtype']} {'x'.join(map(str, result['shape']))}"
        speed = result["pytorch_us"] / result["time_us"]
        print(f"{problem:<44} {name:<22} {result['pytorch_us']:9.1f} us {speed:5.2f}x", flush=True)
    if options.json:
        options.json.write_text(json.dumps(report, indent=2) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
