"""A later call of `ops` reuses the work of an earlier one only if nothing that matters differs."""

import gc
import inspect
import pickle
import sys
import weakref

import numpy as np
import pytest

import warpsmith
from samples import normal, rms_norm
from warpsmith import ops


def python_calls_in(call):
    names = []
    sys.setprofile(lambda frame, event, _: event == "call" and names.append(frame.f_code.co_name))
    try:
        call()
    finally:
        sys.setprofile(None)
    return names


X, WEIGHT, A = normal(2, 8), normal(8), normal(8, 8, dtype="float16")


@pytest.mark.parametrize(
    "call",
    [
        lambda: ops.rms_norm(X, WEIGHT),
        lambda: ops.layer_norm(X, epsilon=0.5, out=np.empty_like(X)),
        lambda: ops.rms_norm_residual(X, X, WEIGHT),
        lambda: ops.rms_norm_backward(X, None, X),
        lambda: ops.reduce(WEIGHT, max=True),
        lambda: ops.gemm(A, A, bias=A[0], activation="relu", out_dtype=np.float32),
    ],
)
def test_a_repeated_call_skips_the_function_and_gives_the_same(call):
    first = call()
    assert not {"run", "framework_of", "rehearse"} & set(python_calls_in(call))
    np.testing.assert_equal(call(), first)


def test_each_call_has_its_own_scalars_strides_alignment_and_type():
    memory = normal(200)
    for _ in range(2):
        for epsilon in (1e-6, 1, 1.0, 3.0):
            for x in (memory[:32], memory[1:33], memory[:64], memory[:32].astype("float16")):
                x = x.reshape(2, -1)[:, :16]
                expected = rms_norm(x.astype("float64"), 1, epsilon)
                np.testing.assert_allclose(ops.rms_norm(x, None, epsilon), expected, atol=2e-3)


def test_an_argument_given_twice_is_not_confused_with_two():
    x, y = normal(2, 8, seed=1), np.zeros((2, 8), "float32")
    ops.softmax(x, out=x)
    assert ops.softmax(X, out=y) is y
    np.testing.assert_allclose(y.sum(-1), 1, rtol=1e-6)
    assert (normal(2, 8) == X).all()


def test_a_known_form_is_still_validated():
    memory = normal(3, 8)
    ops.softmax(X, out=memory[:2])
    with pytest.raises(warpsmith.InputError, match="overlaps"):
        ops.softmax(memory[1:], out=memory[:2])
    memory.flags.writeable = False
    with pytest.raises(warpsmith.InputError, match="tensor 1, counting from 0, is read-only"):
        ops.softmax(X, out=memory[:2])


def test_a_change_of_the_environment_is_noticed(monkeypatch):
    y = np.empty_like(X)
    ops.softmax(X, out=y)
    monkeypatch.setenv("WARPSMITH_WAIT_LIMIT_MS", "soon")
    with pytest.raises(warpsmith.Unavailable, match="WARPSMITH_WAIT_LIMIT_MS"):
        ops.softmax(X, out=y)


def test_no_tensor_is_kept():
    x = normal(3, 5)
    references = [weakref.ref(x), weakref.ref(ops.softmax(x))]
    del x
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_more_forms_than_are_remembered():
    empty = X[:0]
    for epsilon in range(1, 5000):
        ops.rms_norm(empty, WEIGHT, epsilon)
    np.testing.assert_allclose(ops.rms_norm(X, WEIGHT), rms_norm(X, WEIGHT), rtol=1e-5)


def test_the_functions_stay_ordinary():
    assert "out" in inspect.signature(ops.gemm).parameters
    assert all(pickle.loads(pickle.dumps(one)) is one for one in (ops.gemm, ops.softmax))
