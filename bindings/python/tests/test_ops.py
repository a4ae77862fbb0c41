"""The library on NumPy's arrays."""

import inspect
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import warpsmith
from samples import BUILD, normal, rms_norm
from warpsmith import ops

SINGLE = {"rtol": 1e-4, "atol": 1e-5}
HALF = {"rtol": 2e-3, "atol": 2e-3}


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def silu(x):
    return x / (1 + np.exp(-x))


def product(a, b):
    return a.astype("float64") @ b.astype("float64").swapaxes(-1, -2)


@pytest.mark.parametrize("shape", [(33,), (5, 100), (2, 3, 64), (0, 8), (4, 0, 8)])
def test_rms_norm_takes_any_rank(shape):
    x, weight = normal(*shape), normal(shape[-1], seed=1)
    y = ops.rms_norm(x, weight, 0.5)
    assert (y.shape, y.dtype) == (x.shape, x.dtype)
    assert_allclose(y, rms_norm(x, weight, 0.5), **SINGLE)


def test_out_is_written_where_it_lies():
    x, weight = normal(4, 10), normal(10)
    whole = np.zeros((4, 30), "float32")
    out = whole[:, 7:17]
    assert ops.rms_norm(x[::-1], weight, out=out) is out
    assert_allclose(out, rms_norm(x[::-1], weight), **SINGLE)
    assert np.count_nonzero(whole) == out.size
    wanted = rms_norm(x, weight)
    assert_allclose(ops.rms_norm(x, weight, out=x), wanted, **SINGLE)


def test_the_other_row_kernels():
    x, other, weight, bias = normal(3, 40), normal(3, 40, seed=1), normal(40), normal(40, seed=1)
    assert_allclose(ops.softmax(x), softmax(x), **SINGLE)
    assert_allclose(ops.swiglu(x, other), silu(x) * other, **SINGLE)
    centred = x - x.mean(-1, keepdims=True)
    assert_allclose(
        ops.layer_norm(x, weight, bias), rms_norm(centred, weight, 1e-5) + bias, **SINGLE
    )
    total, y = ops.rms_norm_residual(x, other, weight)
    assert_allclose(total, x + other)
    assert_allclose(y, rms_norm(total, weight), **SINGLE)
    _, dweight = ops.rms_norm_backward(x, weight, other)
    assert_allclose(dweight, (rms_norm(x, 1) * other).sum(0), **SINGLE)


def test_gemm_and_its_options():
    a, b = normal(20, 32, dtype="float16"), normal(48, 32, dtype="float16")
    bias, addend, plain = normal(48), normal(20, 48), product(a, b)
    assert_allclose(ops.gemm(a, b), plain, **HALF)
    assert_allclose(ops.gemm(a, np.ascontiguousarray(b.T).T), plain, **HALF)
    assert_allclose(ops.gemm(a[None], b[None])[0], plain, **HALF)
    fused = ops.gemm(
        a, b, alpha=0.5, addend=addend, beta=2, bias=bias, activation="relu", out_dtype=np.float32
    )
    assert_allclose(fused, np.maximum(0.5 * plain + 2 * addend + bias, 0), **SINGLE)
    gated = ops.gemm(a, b, activation="swiglu")
    assert_allclose(gated, silu(plain[:, :24]) * plain[:, 24:], **HALF)
    scaled = ops.gemm(a, b, scales=(normal(20), bias))
    assert_allclose(scaled, plain * normal(20)[:, None] * bias, **HALF)
    wanted = plain + addend
    assert_allclose(ops.gemm(a, b, addend=addend, out=addend), wanted, **SINGLE)


def test_a_sum_of_no_terms_is_written():
    nothing = np.ones((8, 0), "float16")
    assert (ops.gemm(nothing, nothing) == 0).all()
    rows = np.ones((0, 8), "float32")
    assert (ops.rms_norm_backward(rows, normal(8), rows)[1] == 0).all()


def test_grouped_gemm():
    a, b = normal(20, 16, dtype="float16"), normal(3, 8, 16, dtype="float16")
    c = ops.grouped_gemm(a, b, np.array([7, 7, 20], "int32"))
    assert_allclose(c, np.concatenate([product(a[:7], b[0]), product(a[7:], b[2])]), **HALF)


def test_rows_after_the_last_group_are_zero_in_a_new_result_and_kept_in_out():
    a, b = np.ones((8, 16), "float16"), np.ones((2, 8, 16), "float16")
    offsets = np.array([2, 4], "int32")
    assert list(ops.grouped_gemm(a, b, offsets)[:, 0]) == [16] * 4 + [0] * 4
    out = np.full((8, 8), 5, "float16")
    assert list(ops.grouped_gemm(a, b, offsets, out=out)[:, 0]) == [16] * 4 + [5] * 4


def test_attention():
    q, k, v = (normal(1, 2, 9, 64, dtype="float16", seed=seed) for seed in range(3))
    scores = np.where(np.tri(9), 0.2 * product(q, k), -np.inf)
    assert_allclose(ops.attention(q, k, v, causal=True, scale=0.2), softmax(scores) @ v, **HALF)
    assert_allclose(ops.attention(q, k, v), softmax(product(q, k) / 8) @ v, **HALF)
    last_two = (softmax(scores) @ v)[:, :, 7:]
    assert_allclose(ops.attention_decode(q[:, :, 7:], k, v, 0.2), last_two, **HALF)


def test_the_portable_kernels():
    x, y = normal(5000), normal(5000, seed=1)
    assert_allclose(ops.vector_add(x, y), x + y)
    assert_allclose(ops.map(x, y, gate=True), x / (1 + np.exp(-y)), **SINGLE)
    assert_allclose(ops.reduce(x), [x.sum(dtype="float64")], rtol=1e-4)
    least = ops.reduce(x.astype("float16"), min=True)
    assert (least.dtype, list(least)) == ("float32", [x.astype("float16").min()])
    total = np.zeros(1, "int32")
    assert ops.reduce(np.arange(100, dtype="int32"), out=total) is total
    assert (total[0], ops.reduce(total).dtype) == (4950, "int32")
    counts = np.ones(4, "uint32")
    assert ops.histogram(np.array([0, 2, 2, 9], "uint8"), counts) is counts
    assert list(counts) == [2, 1, 3, 1]
    a, b = normal(5, 16, dtype="float16"), normal(7, 16, dtype="float16")
    assert_allclose(ops.tiled_gemm(a, b), product(a, b), **HALF)


def test_a_function_has_the_names_and_defaults_of_its_description():
    assert str(inspect.signature(ops.layer_norm)) == (
        "(x, weight=None, bias=None, epsilon=1e-05, *, out=None)"
    )
    assert str(inspect.signature(ops.rotary)) == (
        "(x, cos, sin, *, positions=None, interleaved=False, inverse=False, out=None)"
    )
    assert str(inspect.signature(ops.attention_decode)) == (
        "(q, k, v, scale=None, *, lengths=None, page_table=None, lse=False, out=None)"
    )
    assert ops.swiglu.__doc__ == "silu(gate) * up."
    assert pickle.loads(pickle.dumps(ops.softmax)) is ops.softmax
    x, weight = normal(2, 8), normal(8)
    assert_allclose(ops.rms_norm(epsilon=3, weight=weight, x=x), rms_norm(x, weight, 3), **SINGLE)


def test_every_kernel_of_the_command_line_has_a_function():
    listed = subprocess.check_output([BUILD / "bin/warpsmith", "emit", "--list"], text=True)
    names = {line.split()[0] for line in listed.splitlines()}
    assert set(ops.__all__) <= names
    assert all(any(name.startswith(function) for function in ops.__all__) for name in names)
    assert all(callable(getattr(ops, function)) for function in ops.__all__)


X, WEIGHT, SQUARE = normal(4, 8), normal(8), normal(8, 8, dtype="float16")


@pytest.mark.parametrize(
    "call, message",
    [
        (
            lambda: ops.rms_norm(X, WEIGHT[:7]),
            r"dimension 0 of 'weight' must be width \(width = 8\)",
        ),
        (lambda: ops.rms_norm(X, WEIGHT.astype("float64")), "'weight' must be f32, f16 or bf16"),
        (lambda: ops.softmax(X.astype("float64")), "must be f32, f16 or bf16, but is f64"),
        (lambda: ops.softmax(X.astype("complex64")), "a type that no kernel takes"),
        (lambda: ops.softmax(X[:, ::2]), "stride of dimension 1 of 'x' must be 1, but is 2"),
        (lambda: ops.softmax(X, out=np.broadcast_to(X, X.shape)), "is read-only"),
        (lambda: ops.softmax(X[:3], out=X[1:]), "'y' is written, and overlaps 'x'"),
        (lambda: ops.gemm(SQUARE, SQUARE, out=SQUARE), "'c' is written, and overlaps 'a'"),
        (lambda: ops.rms_norm_residual(X, X, WEIGHT, out=X), "out= takes a tuple of 2 tensors"),
        (lambda: ops.tiled_gemm(SQUARE, SQUARE[0]), "'b' must have rank 2, but has rank 1"),
        (lambda: ops.gemm(SQUARE, SQUARE[0]), "must be matrices"),
        (lambda: ops.gemm(SQUARE, SQUARE, activation="tanh"), "no option 'tanh'"),
        (lambda: ops.gemm(SQUARE, SQUARE, activation="fast_accumulation"), "no option 'fast"),
        (lambda: ops.gemm(SQUARE, SQUARE, beta=0.5), "beta multiplies addend"),
        (lambda: ops.gemm(SQUARE[:4], SQUARE, beta=1, out=X), "pass that tensor as addend"),
        (lambda: ops.softmax(X.astype(">f4")), "tensor 0, .* cannot be exported: .*byte order"),
    ],
)
def test_a_wrong_tensor_is_named(call, message):
    with pytest.raises(warpsmith.InputError, match=message):
        call()
    assert (normal(4, 8) == X).all()


def test_what_is_no_tensor_or_number_is_a_type_error():
    with pytest.raises(TypeError, match="__dlpack__, but got list"):
        ops.rms_norm(X, [1.0] * 8)
    with pytest.raises(TypeError, match="real number"):
        ops.rms_norm(X, WEIGHT, "small")


def test_a_tensor_from_before_dlpack_1():
    class Old:
        def __init__(self, array):
            self.__dlpack_device__ = array.__dlpack_device__
            self.__dlpack__ = lambda stream=None: array.__dlpack__()

    y = np.zeros_like(X)
    references = sys.getrefcount(y)
    ops.softmax(Old(X), out=Old(y))
    assert_allclose(y, softmax(X), **SINGLE)
    assert sys.getrefcount(y) == references
    with pytest.raises(warpsmith.InputError, match="pass the output as out="):
        ops.softmax(Old(X))


def test_threads_launch_at_once():
    inputs = [normal(3, width) for width in range(1, 25)]
    with ThreadPoolExecutor(8) as pool:
        for x, y in zip(inputs, pool.map(ops.softmax, inputs), strict=True):
            assert_allclose(y, softmax(x), **SINGLE)


def test_no_framework_is_imported():
    program = "import sys, warpsmith; print(*{'torch', 'jax', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""
