"""Launches one case of kernels.py through Triton's own launcher, and compares it with NumPy."""

import ctypes
import sys

import kernels
import numpy
from triton.tools.tensor_descriptor import TensorDescriptor

cuda = ctypes.CDLL("libcuda.so.1")
random = numpy.random.default_rng(0)


def call(name, *arguments):
    status = getattr(cuda, name)(*arguments)
    if status != 0:
        sys.exit(f"{name} returned {status}")


class Tensor:
    """A copy of an array in device memory, with what Triton asks of an argument."""

    def __init__(self, array):
        self.dtype, self.shape = array.dtype, array.shape
        self.address, self.size = ctypes.c_uint64(), ctypes.c_size_t(array.nbytes)
        call("cuMemAlloc_v2", ctypes.byref(self.address), self.size)
        call("cuMemcpyHtoD_v2", self.address, array.ctypes, self.size)

    def data_ptr(self):
        return self.address.value

    def read(self):
        array = numpy.empty(self.shape, self.dtype)
        call("cuMemcpyDtoH_v2", array.ctypes, self.address, self.size)
        return array


def halves(*shape):
    return random.standard_normal(shape).astype("float16")


def zeros(*shape):
    return Tensor(numpy.zeros(shape, "float32"))


def matmul():
    a, b, c = halves(200, 256), halves(256, 144), zeros(200, 144)
    kernels.matmul[2, 2](Tensor(a), Tensor(b), c, 200, 144, 256, TILE=128, STEP=32, num_stages=3)
    return c.read(), a.astype(float) @ b


def matmul_by_tma():
    def described(tensor, *box):
        return TensorDescriptor(tensor, list(tensor.shape), [tensor.shape[1], 1], list(box))

    a, b, c = halves(200, 256), halves(256, 144), zeros(200, 144)
    maps = described(Tensor(a), 128, 64), described(Tensor(b), 64, 128), described(c, 128, 128)
    kernels.matmul_by_tma[2, 2](*maps, 256, TILE=128, STEP=64, num_stages=3)
    return c.read(), a.astype(float) @ b


def attention():
    q, k, v = halves(3, 2, 256, 64)
    out = zeros(2, 256, 64)
    kernels.causal_attention[4, 2](*map(Tensor, (q, k, v)), out, 256, 0.125, TILE=64, WIDTH=64)
    weights = numpy.tril(numpy.exp(q.astype(float) @ k.swapaxes(1, 2) * 0.125))
    return out.read(), weights / weights.sum(-1, keepdims=True) @ v


def add_up(limit=1000, is_atomic=True):
    x, out = numpy.arange(1000, dtype="float32"), zeros(1)
    kernels.add_up[4,](Tensor(x), limit, out, TILE=256, IS_ATOMIC=is_atomic)
    return out.read(), x.sum()


CASES = {
    "matmul": matmul,
    "matmul_by_tma": matmul_by_tma,
    "attention": attention,
    "sum": add_up,
    "overrun": lambda: add_up(limit=1001),
    "race": lambda: add_up(is_atomic=False),
}

context = ctypes.c_void_p()
call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
call("cuCtxSetCurrent", context)
for name in sys.argv[1:]:
    numpy.testing.assert_allclose(*CASES[name](), rtol=0, atol=2e-3)
    print(name, "is right")
