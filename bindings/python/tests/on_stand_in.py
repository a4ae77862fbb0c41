"""Launches on GPU tensors, in a process whose driver is the stand-in. test_gpus.py runs it."""

import contextlib
import ctypes
import math
import os
import sys
import warnings
import weakref
from ctypes import byref, c_int, c_void_p

import numpy as np
import pytest

import warpsmith
from samples import FILTER, SAXPY, SAXPY_SIGNATURE, load_counter, load_scale, resident_bytes

driver = ctypes.CDLL("libcuda.so.1")
CUDA, ROCM = 2, 10
NON_BLOCKING, RELAXED = 1, 2
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class GpuVector:
    """The stand-in's memory is the host's, so NumPy can describe it, but for the device."""

    def __init__(self, kind, gpu, shape=(8,), dtype=np.float32):
        self.device, self.address, self.streams = (kind, gpu), c_void_p(), []
        size = math.prod(shape) * np.dtype(dtype).itemsize
        allocate = driver.cuMemAlloc_v2 if kind == CUDA else driver.hipMalloc
        allocate(byref(self.address), ctypes.c_size_t(size))
        memory = (ctypes.c_char * size).from_address(self.address.value)
        self.host = np.frombuffer(memory, dtype).reshape(shape)
        self.host[:] = 3

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream):
        self.streams.append(stream)
        capsule = self.host.__dlpack__()
        (c_int * 2).from_address(capsule_pointer(capsule, b"dltensor") + 8)[:] = self.device
        return capsule


def on_cuda():
    context, stream, graph, runnable = (c_void_p() for _ in range(4))
    driver.cuDevicePrimaryCtxRetain(byref(context), 1)
    driver.cuCtxPushCurrent_v2(context)
    driver.cuStreamCreate(byref(stream), 0)
    x = GpuVector(CUDA, 1)

    driver.cuStreamBeginCapture_v2(stream, 0)
    with warpsmith.use_stream(stream.value):
        warpsmith.ops.softmax(x, out=x)
    driver.cuStreamEndCapture(stream, byref(graph))
    assert x.host[0] == 3
    driver.cuGraphInstantiateWithFlags(byref(runnable), graph, ctypes.c_ulonglong(0))
    driver.cuGraphLaunch(runnable, stream)
    driver.cuStreamSynchronize(stream)
    assert x.host[0] == 0.125

    warpsmith.ops.swiglu(x, x, out=x)
    driver.cuStreamSynchronize(None)
    assert x.host[0] == pytest.approx(0.125**2 / (1 + np.exp(-0.125)), rel=1e-5)
    assert x.streams == [stream.value] * 2 + [1] * 3
    with pytest.raises(warpsmith.InputError, match="'y' must be on cuda:1, but is on cpu"):
        warpsmith.ops.softmax(x, out=np.zeros(8, "float32"))

    driver.cuGraphExecDestroy(runnable)
    driver.cuGraphDestroy(graph)
    driver.cuStreamDestroy_v2(stream)
    driver.cuMemFree_v2(x.address)
    driver.cuDevicePrimaryCtxRelease_v2(1)


class Pool:
    """Allocates as CuPy does: a tensor's memory is free for reuse as soon as the tensor is gone."""

    float32, int32, uint8 = np.float32, np.int32, np.uint8

    def __init__(self):
        self.addresses, self.live = [], weakref.WeakSet()

    def empty(self, shape, dtype=np.float32):
        tensor = GpuVector(CUDA, 0, shape, dtype)
        tensor.__array_namespace__ = lambda: self
        self.addresses.append(tensor.address)
        self.live.add(tensor)
        return tensor


@contextlib.contextmanager
def pool_and_stream():
    context, stream, pool = c_void_p(), c_void_p(), Pool()
    driver.cuDevicePrimaryCtxRetain(byref(context), 0)
    driver.cuCtxPushCurrent_v2(context)
    driver.cuStreamCreate(byref(stream), NON_BLOCKING)
    with warpsmith.use_stream(stream.value):
        yield pool, stream
    driver.cuStreamDestroy_v2(stream)
    for address in pool.addresses:
        driver.cuMemFree_v2(address)
    driver.cuDevicePrimaryCtxRelease_v2(0)


def lifetimes():
    with pool_and_stream() as (pool, stream):
        x, weight = pool.empty((2, 8)), pool.empty((8,))
        warpsmith.ops.rms_norm_backward(x, weight, pool.empty((2, 8)))
        warpsmith.ops.softmax(x, out=x)
        assert len(pool.live) == 6, "the temporary, both results and the workspace are held"
        driver.cuStreamSynchronize(stream)
        warpsmith.ops.softmax(x, out=x)
        assert set(pool.live) == {x, weight}

        graph = c_void_p()
        driver.cuStreamBeginCapture_v2(stream, 0)
        driver.cuThreadExchangeStreamCaptureMode(byref(c_int(RELAXED)))  # For the pool.
        warpsmith.ops.rms_norm_backward(x, weight, x)
        driver.cuStreamEndCapture(stream, byref(graph))
        driver.cuStreamSynchronize(stream)
        warpsmith.ops.softmax(x, out=x)
        assert [one.host.dtype for one in set(pool.live) - {x, weight}] == [np.uint8]
        driver.cuGraphDestroy(graph)


def new_results():
    with pool_and_stream() as (pool, stream):
        x = pool.empty((4,))
        results = [load_scale(grid)(x, 2) for grid in ("n", 0)]
        results.append(load_scale(0)(x, 2, out=pool.empty((4,))))
        driver.cuStreamSynchronize(stream)
        assert [list(y.host) for y in results] == [[6] * 4, [0] * 4, [3] * 4]


def unloading():
    """The stand-in aborts if a module is unloaded during a capture, or is used afterwards."""
    with pool_and_stream() as (pool, stream):
        x, graph, runnable = pool.empty((4,)), c_void_p(), c_void_p()
        y = pool.empty((1,), np.int32)
        counters = [load_counter() for _ in range(70)]
        counts = [counter(x) for counter in counters]
        driver.cuStreamBeginCapture_v2(stream, 0)
        counters[0](x, out=y)
        counters.clear()
        driver.cuStreamEndCapture(stream, byref(graph))
        driver.cuGraphInstantiateWithFlags(byref(runnable), graph, ctypes.c_ulonglong(0))

        before = resident_bytes()
        counts += [load_counter(words=1 << 20)(x) for _ in range(40)]
        assert resident_bytes() - before < 60 << 20, "they have 160 MiB of variables"
        driver.cuGraphLaunch(runnable, stream)
        driver.cuStreamSynchronize(stream)
        assert y.host[0] == 1 and all(count.host[0] == 0 for count in counts)
        driver.cuGraphExecDestroy(runnable)
        driver.cuGraphDestroy(graph)


def plain_launch():
    """The stand-in runs a launch only when something waits for its stream."""
    with pool_and_stream() as (pool, stream):
        module, y = warpsmith.load_module(FILTER, "cuda:0"), pool.empty((1,))
        run, calls = module.function("filter"), module.variable("calls")
        run(y, grid=1, block=1)
        assert y.streams == [stream.value]
        module.variable("taps").write(np.float32([2, 1]))
        run(y, grid=1, block=1)
        run(pool.empty((1,)), grid=1, block=1)
        assert len(pool.live) == 2 and y.host[0] == 3
        with warpsmith.use_stream(0):
            assert calls.read("uint32")[0] == 3 and y.host[0] == 7
        with pytest.raises(warpsmith.InputError, match="is on cpu, but .* loaded on cuda:0"):
            run(np.zeros(1), grid=1, block=1)

        graph, runnable = c_void_p(), c_void_p()
        driver.cuStreamBeginCapture_v2(stream, 0)
        run(y, grid=1, block=1)
        with pytest.raises(warpsmith.InputError, match="during a graph capture"):
            calls.read()
        del module, run, calls
        for _ in range(2):  # The first is dropped, but must not be unloaded yet.
            warpsmith.load_module(FILTER, "cuda:0")
        driver.cuStreamEndCapture(stream, byref(graph))
        warpsmith.load_module(FILTER, "cuda:0")  # This unloads what is no longer needed.
        driver.cuGraphInstantiateWithFlags(byref(runnable), graph, ctypes.c_ulonglong(0))
        driver.cuGraphLaunch(runnable, stream)
        driver.cuStreamSynchronize(stream)
        assert y.host[0] == 15
        driver.cuGraphExecDestroy(runnable)
        driver.cuGraphDestroy(graph)


def loss_of_speed():
    os.environ["STAND_IN_PTXAS"] = "ptxas"
    text = SAXPY.read_text().replace(".target sm_80", ".target sm_90a")
    text = text.replace("ld.param", "setmaxnreg.inc.sync.aligned.u32 64; ld.param", 1)
    os.environ["STAND_IN_DROPS_LAUNCHES"] = "1"
    with pool_and_stream() as (pool, _), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        saxpy = warpsmith.load(text, SAXPY_SIGNATURE)
        for _ in range(2):
            saxpy(pool.empty((8,)), pool.empty((8,)), 2.0)
        (warning,) = caught
        assert (warning.category, warning.filename) == (warpsmith.KernelWarning, __file__)
        assert "'setmaxnreg' ignored" in str(warning.message)


def on_hip():
    stream = c_void_p()
    driver.hipStreamCreateWithFlags(byref(stream), 0)
    x, y = GpuVector(ROCM, 0), GpuVector(ROCM, 0)
    saxpy = warpsmith.load(SAXPY.with_suffix(".s"), SAXPY_SIGNATURE)
    saxpy(x, y, 2.0)
    with warpsmith.use_stream(stream.value):
        saxpy(x, y, 1.0)
        plain = warpsmith.load_module(SAXPY.with_suffix(".s"), "hip").function("saxpy")
        plain(1.0, x, y, 8, grid=1, block=32)
    driver.hipStreamSynchronize(stream)
    assert list(y.host) == [15] * 8
    assert x.streams[0] == 0 and x.streams[-1] == stream.value
    with pytest.raises(warpsmith.InputError, match="is PTX, but hip:0 is gfx942"):
        warpsmith.load(SAXPY, SAXPY_SIGNATURE)(x, y, 2.0)

    driver.hipStreamDestroy(stream)
    driver.hipFree(x.address)
    driver.hipFree(y.address)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
