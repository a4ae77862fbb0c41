"""The baselines that only PyTorch offers: times them, or compares Warpsmith's outputs with theirs.

The timing method is that of docs/performance.md. It needs a GPU, and PyTorch 2.8 or later.
"""

import argparse
import itertools
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right

from gpu_check.files import write_file

Launcher = Callable[[], object]
# Takes sizes, and gives a tensor of standard normal values.
Normal = Callable[..., Any]

ROTATED_CACHES = 3
MOST_SETS = 512
GRAPH_MICROSECONDS = 8000
REST_SECONDS = 0.03
ROUNDS = 7
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


@dataclass(frozen=True)
class Baseline:
    name: str
    inputs: Callable[[Normal, list[int]], list[Any]]
    theirs: Callable[..., Any]
    # Takes `warpsmith.ops`, which only a comparison needs, and gives the same function.
    ours: Callable[[Any], Callable[..., Any]]

    def prepared(self) -> Callable[..., Any]:
        if "torch.compile" not in self.name:
            return self.theirs
        torch.compiler.reset()
        # A block size that was chosen while other processes shared the GPU must not be kept.
        options = {"autotune_local_cache": False, "compile_threads": 1}
        compiled: Callable[..., Any] = torch.compile(
            self.theirs, dynamic=False, fullgraph=True, options=options
        )
        return compiled

    def new_inputs(self, dtype: str, shape: list[int], device: str) -> list[Any]:
        return self.inputs(partial(torch.randn, dtype=DTYPES[dtype], device=device), shape)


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


def grouped_gemm(a: Any, b: Any, offsets: Any) -> Any:
    return torch._grouped_mm(a, b.mT, offs=offsets)


def attention(q: Any, k: Any, v: Any, is_causal: bool) -> Any:
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        return functional.scaled_dot_product_attention(q, k, v, is_causal=is_causal)


def attention_of_last_tokens(q: Any, k: Any, v: Any) -> Any:
    mask = causal_lower_right(q.shape[2], k.shape[2])
    return functional.scaled_dot_product_attention(
        q, k, v, mask, enable_gqa=q.shape[1] != k.shape[1]
    )


def attention_varlen(q: Any, k: Any, v: Any, _: Any, offsets: list[int]) -> Any:
    """One call for each sequence, and one that joins their outputs."""
    rows = [slice(start, end) for start, end in itertools.pairwise(offsets) if start < end]
    parts = [attention(q[:, :, own], k[:, :, own], v[:, :, own], is_causal=True) for own in rows]
    return torch.cat(parts, 2)


def our_attention_varlen(ops: Any, q: Any, k: Any, v: Any, offsets: Any, _: list[int]) -> Any:
    return ops.attention(q, k, v, causal=True, query_offsets=offsets, key_offsets=offsets)


def varlen_inputs(normal: Normal, shape: list[int]) -> list[Any]:
    """With the lengths that `warpsmith bench` uses."""
    sequences, heads, tokens, head_size = shape
    q, k, v = (normal(1, heads, tokens, head_size) for _ in range(3))
    offsets = [tokens * i // sequences * i // sequences for i in range(sequences + 1)]
    return [q, k, v, torch.tensor(offsets, dtype=torch.int32, device=q.device), offsets]


def decode_inputs(normal: Normal, shape: list[int]) -> list[Any]:
    batch, heads, kv_heads, queries, keys, head_size = shape
    k, v = (normal(batch, kv_heads, keys, head_size) for _ in range(2))
    return [normal(batch, heads, queries, head_size), k, v]


def gemm_inputs(normal: Normal, shape: list[int]) -> list[Any]:
    m, n, k = shape
    return [normal(m, k), normal(n, k)]


def grouped_inputs(normal: Normal, shape: list[int]) -> list[Any]:
    groups, m, n, k = shape
    a = normal(groups * m, k)
    offsets = torch.arange(m, groups * m + 1, m, dtype=torch.int32, device=a.device)
    return [a, normal(groups, n, k), offsets]


def row_baseline(function: Callable[..., Any], matrices: int, vectors: int) -> Baseline:
    def inputs(normal: Normal, shape: list[int]) -> list[Any]:
        return [normal(sizes) for sizes in [shape] * matrices + [shape[1:]] * vectors]

    return Baseline("torch.compile", inputs, function, lambda ops: getattr(ops, function.__name__))


def attention_baseline(is_causal: bool) -> Baseline:
    return Baseline(
        "cuDNN",
        lambda normal, shape: [normal(shape) for _ in range(3)],
        partial(attention, is_causal=is_causal),
        lambda ops: partial(ops.attention, causal=is_causal),
    )


# gpu-check runs them in this order.
BASELINES = {
    "attention": attention_baseline(is_causal=False),
    "attention_causal": attention_baseline(is_causal=True),
    "attention_decode": Baseline(
        "PyTorch", decode_inputs, attention_of_last_tokens, lambda ops: ops.attention_decode
    ),
    "attention_extend": Baseline(
        "PyTorch",
        lambda normal, shape: decode_inputs(normal, [*shape[:2], *shape[1:]]),
        attention_of_last_tokens,
        lambda ops: partial(ops.attention, causal=True, bottom_right=True),
    ),
    "attention_varlen": Baseline(
        "cuDNN", varlen_inputs, attention_varlen, lambda ops: partial(our_attention_varlen, ops)
    ),
    "grouped_gemm": Baseline(
        "torch._grouped_mm", grouped_inputs, grouped_gemm, lambda ops: ops.grouped_gemm
    ),
    "rms_norm": row_baseline(rms_norm, 1, 1),
    "gemm_swiglu": Baseline(
        "cuBLAS, torch.compile",
        gemm_inputs,
        gemm_swiglu,
        lambda ops: partial(ops.gemm, activation="swiglu"),
    ),
    "softmax": row_baseline(softmax, 1, 0),
    "layer_norm": row_baseline(layer_norm, 1, 2),
    "rms_norm_residual": row_baseline(rms_norm_residual, 2, 1),
    "swiglu": row_baseline(swiglu, 2, 0),
}


def as_tuple(outputs: Any) -> tuple[Any, ...]:
    return outputs if isinstance(outputs, tuple) else (outputs,)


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


def time_baseline(baseline: Baseline, dtype: str, shape: list[int], cache_bytes: int) -> float:
    function = baseline.prepared()
    first = baseline.new_inputs(dtype, shape, "cuda")
    arguments = (*first, *as_tuple(function(*first)))
    bytes_in_set = sum(one.nbytes for one in arguments if torch.is_tensor(one))
    count = min(math.ceil(ROTATED_CACHES * cache_bytes / bytes_in_set), MOST_SETS)
    sets = [first, *(baseline.new_inputs(dtype, shape, "cuda") for _ in range(count - 1))]
    launchers: list[Launcher] = [partial(function, *inputs) for inputs in sets]
    for launch in launchers:
        launch()
    laps = math.ceil(GRAPH_MICROSECONDS / (replayer(launchers, 1)() * len(sets)))
    replay = replayer(launchers, laps)
    return statistics.median(replay() for _ in range(ROUNDS))


def find_difference(ours: Any, theirs: Any) -> str | None:
    """Both round at other steps, so this finds a wrong row or tile, and not a wrong last bit."""
    got, want = ours.float(), theirs.float()
    size_of_row = want.square().mean(-1, keepdim=True).sqrt()
    differs = ~((got - want).abs() <= 0.03 * want.abs() + 0.05 * size_of_row)
    if not differs.any():
        return None
    index = tuple(differs.nonzero()[0].tolist())
    return f"element {list(index)} is {got[index]:.6g}, but PyTorch has {want[index]:.6g}"


def compare(baseline: Baseline, dtype: str, shape: list[int], device: str) -> str | None:
    """Says where Warpsmith's output first differs from the baseline's, if it does."""
    from warpsmith import ops

    inputs = baseline.new_inputs(dtype, shape, device)
    theirs = as_tuple(baseline.prepared()(*inputs))
    ours = as_tuple(baseline.ours(ops)(*inputs))
    return next(filter(None, map(find_difference, ours, theirs)), None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["time", "compare"])
    parser.add_argument("kernel", choices=list(BASELINES))
    parser.add_argument("problems", nargs="+", metavar="DTYPE:SHAPE", help="such as bf16:32x4096")
    parser.add_argument("--cache-bytes", type=int, required=True, help="the GPU's last cache")
    parser.add_argument("--json", type=Path, required=True, help="written after each problem")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        print("SKIPPED because PyTorch sees no GPU")
        return 0

    baseline = BASELINES[options.kernel]
    report: dict[str, Any] = {"torch": torch.__version__, "pytorch": [], "differs": []}
    for problem in options.problems:
        print(f"{options.kernel} {problem}", flush=True)
        dtype, _, sizes = problem.partition(":")
        shape = [int(size) for size in sizes.split("x")]
        entry = {"kernel": options.kernel, "dtype": dtype, "shape": shape, "pytorch": baseline.name}
        if options.verb == "time":
            microseconds = time_baseline(baseline, dtype, shape, options.cache_bytes)
            report["pytorch"].append({**entry, "pytorch_us": microseconds})
        elif difference := compare(baseline, dtype, shape, "cuda"):
            print(f"WRONG for {problem}: {difference}")
            report["differs"].append({**entry, "difference": difference})
        write_file(options.json, json.dumps(report))
    return 1 if report["differs"] else 0


if __name__ == "__main__":
    sys.exit(main())
