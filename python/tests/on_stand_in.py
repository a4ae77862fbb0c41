"""Launches on GPU tensors, in a process whose driver is the stand-in. test_gpus.py runs it."""

import ctypes
import sys
from ctypes import byref, c_int, c_void_p

import numpy as np
import pytest

import warpsmith
from samples import SAXPY, SAXPY_SIGNATURE

driver = ctypes.CDLL("libcuda.so.1")
CUDA, ROCM = 2, 10
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class GpuVector:
    """The stand-in's memory is the host's, so NumPy can describe it, but for the device."""

    def __init__(self, kind, gpu):
        self.device, self.address, self.streams = (kind, gpu), c_void_p(), []
        allocate = driver.cuMemAlloc_v2 if kind == CUDA else driver.hipMalloc
        allocate(byref(self.address), ctypes.c_size_t(32))
        self.host = np.ctypeslib.as_array((ctypes.c_float * 8).from_address(self.address.value))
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
    assert x.host[0] == 0.125

    warpsmith.ops.swiglu(x, x, out=x)
    assert x.host[0] == pytest.approx(0.125**2 / (1 + np.exp(-0.125)), rel=1e-5)
    assert x.streams == [stream.value] * 2 + [1] * 3
    with pytest.raises(warpsmith.InputError, match="'y' must be on cuda:1, but is on cpu"):
        warpsmith.ops.softmax(x, out=np.zeros(8, "float32"))

    driver.cuGraphExecDestroy(runnable)
    driver.cuGraphDestroy(graph)
    driver.cuStreamDestroy_v2(stream)
    driver.cuMemFree_v2(x.address)
    driver.cuDevicePrimaryCtxRelease_v2(1)


def on_hip():
    stream = c_void_p()
    driver.hipStreamCreateWithFlags(byref(stream), 0)
    x, y = GpuVector(ROCM, 0), GpuVector(ROCM, 0)
    saxpy = warpsmith.load(SAXPY.with_suffix(".s"), SAXPY_SIGNATURE)
    saxpy(x, y, 2.0)
    with warpsmith.use_stream(stream.value):
        saxpy(x, y, 1.0)
    assert list(y.host) == [12] * 8
    assert x.streams[0] == 0 and x.streams[-1] == stream.value
    with pytest.raises(warpsmith.InputError, match="is PTX, but hip:0 is gfx942"):
        warpsmith.load(SAXPY, SAXPY_SIGNATURE)(x, y, 2.0)

    driver.hipStreamDestroy(stream)
    driver.hipFree(x.address)
    driver.hipFree(y.address)


if __name__ == "__main__":
    {"cuda": on_cuda, "hip": on_hip}[sys.argv[1]]()
