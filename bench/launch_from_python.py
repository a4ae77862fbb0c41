"""Times what a launch costs the host from PyTorch, beside `torch.add`. It needs a GPU."""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import torch

import warpsmith
from gpu_check.files import write_file

# Few enough for the driver's queue to hold, so that the host never waits for the GPU.
LAUNCHES = 200
ROUNDS = 51


def microseconds(launch: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        launch()
    return (time.perf_counter() - start) * 1e6 / LAUNCHES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="also write the times here")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        print("SKIPPED because PyTorch sees no GPU")
        return
    x = torch.randn(1, 64, dtype=torch.bfloat16, device="cuda")
    weight = torch.ones_like(x[0])
    y = torch.empty_like(x)
    rounds = [
        (
            microseconds(lambda: warpsmith.ops.rms_norm(x, weight, out=y)),
            microseconds(lambda: torch.add(x, x, out=y)),
        )
        for _ in range(ROUNDS)
    ]
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"{torch.cuda.get_device_name()}: ops.rms_norm {ours:.2f} us, torch.add {theirs:.2f} us")
    if options.json:
        times = {"rms_norm_us": ours, "torch_add_us": theirs}
        write_file(options.json, json.dumps({"python_launch": times}))


if __name__ == "__main__":
    main()
