"""Kernels and references that the tests share."""

import ctypes
import mmap
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy as np

import warpsmith

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"
SAXPY = ROOT / "tests/data/embedding/saxpy.ptx"
SAXPY_SIGNATURE = SAXPY.with_suffix(".json")

_PRODUCT = """
.version 8.0
.target sm_80
.address_size 64
.entry product(.param .u64 a, .param .u64 b, .param .u64 out, .param .f32 scale) {
  .reg .u32 i; .reg .u64 a_at, b_at, out_at; .reg .f32 x, y, s;
  mov.u32 i, %ctaid.x;
  ld.param.u64 a_at, [a]; mad.wide.u32 a_at, i, 4, a_at; ld.global.f32 x, [a_at];
  ld.param.u64 b_at, [b]; mad.wide.u32 b_at, i, 4, b_at; ld.global.f32 y, [b_at];
  ld.param.f32 s, [scale]; mul.f32 x, x, y; mul.f32 x, x, s;
  ld.param.u64 out_at, [out]; mad.wide.u32 out_at, i, 4, out_at; st.global.f32 [out_at], x;
}
"""

_BYTE_COPY = """
.version 8.0
.target sm_80
.address_size 64
.entry copy(.param .u64 x, .param .u64 y) {
  .reg .u32 i, byte; .reg .u64 at;
  mov.u32 i, %ctaid.x;
  ld.param.u64 at, [x]; mad.wide.u32 at, i, 1, at; ld.global.u8 byte, [at];
  ld.param.u64 at, [y]; mad.wide.u32 at, i, 1, at; st.global.u8 [at], byte;
}
"""


_HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"

_SCALE = """
.entry scale(.param .u64 x, .param .u64 y, .param .f32 a) {
  .reg .u32 i; .reg .u64 at; .reg .f32 v, s;
  mov.u32 i, %ctaid.x;
  ld.param.u64 at, [x]; mad.wide.u32 at, i, 4, at; ld.global.f32 v, [at];
  ld.param.f32 s, [a]; mul.f32 v, v, s;
  ld.param.u64 at, [y]; mad.wide.u32 at, i, 4, at; st.global.f32 [at], v;
}
"""

_COUNTER = """
.global .u32 count[WORDS];
.entry next(.param .u64 x, .param .u64 y) {
  .reg .u64 at; .reg .u32 v;
  atom.global.add.u32 v, [count], 1;
  ld.param.u64 at, [y]; st.global.u32 [at], v;
}
"""

_PUT = """
.entry put(.param .u64 y, .param .TYPE value) {
  .reg .u64 at; .reg .TYPE v;
  ld.param.TYPE v, [value]; ld.param.u64 at, [y]; st.global.TYPE [at], v;
}
"""

_ENDLESS = """
.entry endless(.param .u64 started) {
  .reg .u64 at; .reg .u32 i;
  ld.param.u64 at, [started]; st.global.u32 [at], 1;
  mov.u32 i, 0;
again:
  add.u32 i, i, 1;
  bra again;
}
"""


def _load(text, tensors, pointers, scalars=(), grid=1, partly_written=False):
    """Each tensor is a name, a direction, a type and a length, and a scalar a name and a type."""
    signature = {
        "tensors": [
            {"name": name, "direction": direction, "dtype": dtype, "shape": [length]}
            for name, direction, dtype, length in tensors
        ],
        "scalars": [{"name": name, "type": dtype} for name, dtype in scalars],
        "parameters": [
            *({"pointer": name} for name in pointers),
            *({"scalar": name} for name, _ in scalars),
        ],
        "grid": [grid],
        "block": [1],
    }
    signature["tensors"][-1]["partly_written"] = partly_written
    return warpsmith.load(_HEADER + text, signature)


def load_scale(grid="n", source="x"):
    """y = a * source, for as many elements as the grid has."""
    tensors = [("x", "input", "f32", "n"), ("y", "output", "f32", "n")]
    return _load(_SCALE, tensors, [source, "y"], [("a", "f32")], grid, partly_written=grid != "n")


def load_scale_in_place():
    return _load(_SCALE, [("y", "inout", "f32", "n")], ["y", "y"], [("a", "f32")], "n")


def load_counter(words=1):
    """Gives how often it was called before, from a module variable. It ignores its vector."""
    tensors = [("x", "input", "f32", "n"), ("y", "output", "s32", 1)]
    return _load(_COUNTER.replace("WORDS", str(words)), tensors, ["x", "y"])


def load_put(dtype):
    """Stores its scalar's bytes in a vector of two s32."""
    text = _PUT.replace("TYPE", dtype)
    return _load(text, [("y", "inout", "s32", 2)], ["y"], [("value", dtype)])


def load_endless():
    """Sets its one s32, and then loops for far longer than any test."""
    return _load(_ENDLESS, [("started", "inout", "s32", 1)], ["started"], grid=1000)


# A type, a scalar, and the bytes that the kernel must get.
SCALARS = [
    ("u64", 2**64 - 1, np.uint64(2**64 - 1)),
    ("u64", np.uint64(2**63), np.uint64(2**63)),
    ("s64", -(2**63), np.int64(-(2**63))),
    ("s64", 2**53 + 1, np.int64(2**53 + 1)),
    ("s64", np.int8(-3), np.int64(-3)),
    ("s64", True, np.int64(1)),
    ("s64", np.True_, np.int64(1)),
    ("f64", 10**30, np.float64(1e30)),
    ("f64", 2**63, np.float64(2.0**63)),
    ("f64", np.float32(0.1), np.float64(np.float32(0.1))),
    ("f64", np.float64(0.1), np.float64(0.1)),
    ("f64", -np.inf, np.float64(-np.inf)),
]
REFUSED_SCALARS = [("u64", -1), ("u64", 2**64), ("s64", 2**63), ("s64", 1.0), ("f64", 10**400)]


def load_byte_copy(dtype):
    """y = x, for two vectors of a type that has 8 bits."""
    signature = {
        "tensors": [
            {"name": name, "direction": direction, "dtype": dtype, "shape": ["n"]}
            for name, direction in (("x", "input"), ("y", "output"))
        ],
        "parameters": [{"pointer": "x"}, {"pointer": "y"}],
        "grid": ["n"],
        "block": [1],
    }
    return warpsmith.load(_BYTE_COPY, signature)


def load_product(out_shape=("M", "N")):
    """out = scale * a * b, for two matrices."""
    shapes = {"a": ["M", "N"], "b": ["M", "N"], "out": list(out_shape)}
    directions = {"a": "input", "b": "input", "out": "output"}
    signature = {
        "tensors": [
            {"name": name, "direction": directions[name], "dtype": "f32", "shape": shape}
            for name, shape in shapes.items()
        ],
        "scalars": [{"name": "scale", "type": "f32"}],
        "parameters": [*({"pointer": name} for name in shapes), {"scalar": "scale"}],
        "grid": ["M * N"],
        "block": [1],
    }
    return warpsmith.load(_PRODUCT, signature)


def differentiable_product():
    product = load_product()
    return warpsmith.differentiable(
        product, lambda a, b, dy, scale: (product(dy, b, scale), product(dy, a, scale))
    )


def wait_until_set(flag):
    while flag[0] == 0:
        time.sleep(0.001)


def interrupt_once_set(flag, handler=signal.default_int_handler):
    def interrupt():
        wait_until_set(flag)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, handler)  # A background job starts with none.
    threading.Thread(target=interrupt, daemon=True).start()


def resident_bytes():
    ctypes.CDLL(None).malloc_trim(0)  # The arena of each thread keeps blocks that were freed.
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def load_compiled(folder, kernel, *options):
    """A library kernel, by way of its bundle."""
    path = folder / "kernel.wsb"
    compile_it = [BUILD / "bin/warpsmith", "compile", kernel, "--target", "sm_80", "--text-only"]
    subprocess.check_call([*compile_it, *options, "-o", path])
    return warpsmith.load(path)


def normal(*shape, dtype="float32", seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(dtype)


def rms_norm(x, weight, epsilon=1e-6):
    return x / ((x * x).mean(-1, keepdims=True) + epsilon) ** 0.5 * weight


FILTER = (
    _HEADER
    + """
.const .f32 taps[2] = {1.0, 0.0};
.global .u32 calls;
.entry filter(.param .u64 y) {
  .reg .u32 old; .reg .u64 at; .reg .f32 v, scale, shift;
  ld.const.f32 scale, [taps]; ld.const.f32 shift, [taps+4];
  ld.param.u64 at, [y]; ld.global.f32 v, [at]; fma.rn.f32 v, v, scale, shift;
  st.global.f32 [at], v;
  atom.global.add.u32 old, [calls], 1;
}
.entry reset() {
  st.global.u32 [calls], 0;
}
"""
)
