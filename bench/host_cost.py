"""Times what a call of `ops` costs the host, with no GPU, on the stand-in driver.

Each PACKAGE is a folder that holds a built `warpsmith`, such as build/python. They take turns, so
that all meet the same noise. It needs PyTorch, NumPy, and `./dev build warpsmith_stand_in`.
"""

import argparse
import atexit
import contextlib
import ctypes
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

CALLS = 200
WIDTH = 4096
CUDA = 2

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))
_EXCHANGE_API = b"dlpack_exchange_api"  # A capsule keeps only the address of its name.


def pose_torch_as_gpu() -> None:
    """From now on, Warpsmith takes PyTorch's host tensors for those of the stand-in's GPU 0."""
    import torch

    replace = ctypes.CDLL("libcuda.so.1").stand_in_exchange_api
    replace.argtypes, replace.restype = [ctypes.c_void_p], ctypes.c_void_p
    table = replace(_capsule_pointer(torch.Tensor.__dlpack_c_exchange_api__, _EXCHANGE_API))
    torch.Tensor.__dlpack_c_exchange_api__ = _new_capsule(table, _EXCHANGE_API, None)


def make_context_current() -> None:
    """A framework has done this before it launches anything."""
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    driver.cuCtxPushCurrent_v2(context)
    atexit.register(driver.cuDevicePrimaryCtxRelease_v2, 0)


class PosingArray:
    """A NumPy array that poses as a tensor of a GPU library such as CuPy."""

    float16 = "float16"

    def __init__(self, array: Any) -> None:
        self.array = array

    def __array_namespace__(self) -> "PosingArray":
        return self

    def empty(self, shape: tuple[int, ...], dtype: str) -> "PosingArray":
        return PosingArray(type(self.array)(shape, dtype))

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, 0

    def __dlpack__(self, *, stream: Any = None, max_version: Any = None, copy: Any = None) -> Any:
        capsule = self.array.__dlpack__()
        ctypes.c_int.from_address(_capsule_pointer(capsule, b"dltensor") + 8).value = CUDA
        return capsule


def calls_to_time() -> dict[str, Callable[[], object]]:
    import torch

    from warpsmith import ops

    pose_torch_as_gpu()
    make_context_current()
    x, y = torch.ones(2, 1, WIDTH, dtype=torch.float16)
    weight, matrix = x[0].clone(), torch.ones(64, WIDTH, dtype=torch.float16)
    posing_x, posing_y, posing_weight = (PosingArray(one.numpy()) for one in (x, y, weight))
    return {
        "rms_norm, PyTorch": lambda: ops.rms_norm(x, weight),
        "rms_norm, PyTorch, out=": lambda: ops.rms_norm(x, weight, out=y),
        "rms_norm, DLPack": lambda: ops.rms_norm(posing_x, posing_weight),
        "rms_norm, DLPack, out=": lambda: ops.rms_norm(posing_x, posing_weight, out=posing_y),
        "swiglu, PyTorch": lambda: ops.swiglu(x, y),
        "gemm, PyTorch": lambda: ops.gemm(x, matrix),
    }


def microseconds(call: Callable[[], object]) -> float:
    call()
    start = time.thread_time()
    for _ in range(CALLS):
        call()
    return (time.thread_time() - start) * 1e6 / CALLS


def serve() -> None:
    """Times one round for each line of input."""
    calls = calls_to_time()
    for _ in sys.stdin:
        print(json.dumps({name: microseconds(call) for name, call in calls.items()}), flush=True)


def start_server(package: Path, stand_in: Path) -> "subprocess.Popen[str]":
    settings = {
        "PYTHONPATH": str(package),
        "LD_LIBRARY_PATH": str(stand_in),
        "STAND_IN_DROPS_LAUNCHES": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-c", "import host_cost; host_cost.serve()"],
        cwd=Path(__file__).parent,
        env={**os.environ, **settings},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def one_round(server: "subprocess.Popen[str]") -> dict[str, float]:
    assert server.stdin is not None and server.stdout is not None
    print(file=server.stdin, flush=True)
    times: dict[str, float] = json.loads(server.stdout.readline() or sys.exit("a package failed"))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", metavar="PACKAGE", type=Path, nargs="+")
    parser.add_argument("--stand-in", type=Path, default=Path("build/tests/stand_in"))
    parser.add_argument("--rounds", type=int, default=201)
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(start_server(package.resolve(), options.stand_in.resolve()))
            for package in options.packages
        ]
        rounds = [[one_round(server) for server in servers] for _ in range(options.rounds)]
    print(f"The least CPU time of a call, in {options.rounds} rounds of {CALLS}, for each package:")
    for name in rounds[0][0]:
        least = [min(times[name] for times in own) for own in zip(*rounds, strict=True)]
        print(f"{name:24}", *(f"{one:7.2f} us ({one / least[0]:.2f})" for one in least))


if __name__ == "__main__":
    main()
