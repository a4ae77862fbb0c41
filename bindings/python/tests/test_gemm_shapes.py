"""The GEMM with the shapes and strides that a model's tensors have."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import warpsmith
from samples import normal
from warpsmith import ops

SINGLE = {"rtol": 1e-4, "atol": 1e-4}
WEIGHT = normal(24, 32, dtype="float16", seed=1)


def halves(*shape):
    return normal(*shape, dtype="float16")


def product(a, b=WEIGHT):
    return a.astype("float64") @ b.astype("float64").swapaxes(-1, -2)


ACTIVATIONS = {
    "vector": halves(32),
    "strided vector": halves(64)[::2],
    "rank 3": halves(2, 5, 32),
    "rank 5": halves(2, 1, 3, 2, 32),
    "no rows": halves(3, 0, 32),
    "columns of a wider tensor": halves(2, 5, 96)[..., 32:64],
    "unaligned columns": halves(2, 5, 35)[..., 3:],
    "first tokens": halves(2, 9, 32)[:, :5],
    "first tokens of many sequences": halves(7, 9, 32)[:, :2],
    "last token": halves(3, 9, 32)[:, -1:],
    "reversed sequences": halves(3, 4, 32)[::-1],
    "exchanged dimensions": halves(3, 4, 32).swapaxes(0, 1),
    "channels first": halves(9, 32, 8).swapaxes(1, 2),
    "sliced rank 4": halves(2, 3, 9, 32)[:, :, :5],
    "repeated rows": np.broadcast_to(halves(1, 4, 32), (3, 4, 32)),
}


@pytest.mark.parametrize("a", ACTIVATIONS.values(), ids=ACTIVATIONS)
def test_the_leading_dimensions_of_a_are_rows(a):
    wanted = product(a)
    c = ops.gemm(a, WEIGHT, out_dtype="f32")
    assert c.shape == wanted.shape
    assert_allclose(c, wanted, **SINGLE)

    rows, columns = normal(*a.shape[:-1], 2, seed=2)[..., 1], normal(24, seed=3)
    addend, bias = normal(*wanted.shape, seed=4), normal(24, seed=5)
    c = ops.gemm(a, WEIGHT, scales=(rows, columns), addend=addend, bias=bias, out_dtype="f32")
    assert_allclose(c, wanted * rows[..., None] * columns + addend + bias, **SINGLE)


def test_a_slice_of_a_larger_tensor_takes_the_result_in_place():
    a, cache = halves(3, 2, 32), normal(3, 7, 40)
    wanted = cache.copy()
    wanted[:, 4:6, 8:32] += product(a)
    out = cache[:, 4:6, 8:32]
    assert ops.gemm(a, WEIGHT, addend=out, out=out) is out
    assert_allclose(cache, wanted, **SINGLE)


def test_the_scales_of_the_rows_may_be_one_vector():
    a, rows, columns = halves(3, 9, 32)[:, :2], normal(6), normal(24)
    c = ops.gemm(a, WEIGHT, scales=(rows, columns), out_dtype="f32")
    assert_allclose(c, product(a) * rows.reshape(3, 2, 1) * columns, **SINGLE)


@pytest.mark.parametrize("b", [WEIGHT, halves(3, 24, 32)], ids=["shared", "batched"])
@pytest.mark.parametrize("shape", [(24,), (5, 24), (3, 1, 24), (1, 5, 24)])
def test_batches_share_the_inputs_of_an_epilogue(b, shape):
    a, addend, bias, rows = halves(3, 5, 32), normal(*shape), normal(24, seed=1), normal(5)
    c = ops.gemm(a, b, scales=(rows, bias), addend=addend, bias=bias, out_dtype="f32")
    assert_allclose(c, product(a, b) * rows[:, None] * bias + addend + bias, **SINGLE)


def test_groups_share_a_bias():
    a, b, bias = halves(8, 32), halves(2, 24, 32), halves(24)
    c = ops.grouped_gemm(a, b, np.array([3, 8], "int32"), bias=bias)
    wanted = np.concatenate([product(a[:3], b[0]), product(a[3:], b[1])]) + bias
    assert_allclose(c, wanted, rtol=2e-3, atol=2e-3)


A = halves(2, 3, 32)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: ops.gemm(halves(2, 4, 4, 32)[:, :2, :2], WEIGHT), "dimension 0 of 'a' starts a"),
        (lambda: ops.gemm(A, WEIGHT, out=halves(3, 2, 24)), r"'c' .* dimensions \[2, 3\] of 'a'"),
        (lambda: ops.gemm(A, WEIGHT, out=halves(6, 24)), "'c' must have rank 3"),
        (lambda: ops.gemm(A, WEIGHT, addend=halves(2, 24)), "'addend' .* or broadcast to them"),
        (lambda: ops.gemm(A, WEIGHT, bias=halves(2, 24)), "'bias' must have rank 1"),
        (lambda: ops.gemm(A, WEIGHT, bias=halves(23)), "'bias' must be N"),
        (lambda: ops.gemm(A[0], WEIGHT[None]), "'b' must be a matrix, or"),
        (lambda: ops.gemm(A[..., :16], WEIGHT), "'b' must be K"),
    ],
)
def test_a_shape_that_does_not_fit_is_named(call, message):
    with pytest.raises(warpsmith.InputError, match=message):
        call()
