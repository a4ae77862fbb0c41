"""Runs `warpsmith bench`, and then times the baselines that only PyTorch offers.

The method is that of docs/performance.md. It needs a GPU, and PyTorch 2.8 or later.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

from gpu_check.files import read_json, write_file
from pytorch_baselines import BASELINES, time_baseline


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

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bench.json")
        command = [options.warpsmith, "bench", *options.kernels, "--json", path]
        if status := subprocess.run(command, check=False).returncode:
            return status
        report = read_json(path)
    print(f"\nAgainst PyTorch {torch.__version__}")
    for result in report["results"]:
        baseline = BASELINES[result["kernel"]]
        theirs = time_baseline(baseline, result["dtype"], result["shape"], report["cache_bytes"])
        result.update(pytorch=baseline.name, pytorch_us=theirs)
        problem = f"{result['kernel']} {result['dtype']} {'x'.join(map(str, result['shape']))}"
        speed = theirs / result["time_us"]
        print(f"{problem:<44} {baseline.name:<22} {theirs:9.1f} us {speed:5.2f}x", flush=True)
    if options.json:
        write_file(options.json, json.dumps(report, indent=2) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
