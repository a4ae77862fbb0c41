"""NumPy arrays of bf16 and of the 8-bit floats."""

import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from ml_dtypes import bfloat16

import warpsmith
from samples import load_byte_copy, normal, rms_norm
from warpsmith import ops


def assert_rounded(result, exact):
    assert result.dtype == bfloat16
    np.testing.assert_allclose(result.astype("float64"), exact, rtol=2**-8, atol=1e-5)


def test_bf16_is_read_allocated_and_written_in_place():
    whole, weight = normal(2, 3, 48, dtype=bfloat16), normal(40, dtype=bfloat16)
    before, x = whole.copy(), whole[..., 8:]
    exact = rms_norm(x.astype("float64"), weight.astype("float64"))
    assert_rounded(ops.rms_norm(x, weight), exact)
    assert ops.rms_norm(x, weight, out=x) is x
    assert_rounded(whole[..., 8:], exact)
    assert (whole[..., :8] == before[..., :8]).all()


@pytest.mark.parametrize("dtype", ["bf16", bfloat16, np.dtype(bfloat16)])
def test_a_gemm_gives_bf16_on_request(dtype):
    a, b = normal(8, 16, dtype="float16"), normal(24, 16, dtype="float16")
    assert_rounded(ops.gemm(a, b, out_dtype=dtype), a.astype("float64") @ b.T.astype("float64"))


def test_a_gemm_takes_fp8():
    a, b = (np.round(normal(rows, 32)).astype(ml_dtypes.float8_e4m3fn) for rows in (8, 16))
    assert_rounded(ops.gemm(a, b), a.astype("float64") @ b.T.astype("float64"))


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("e4m3", ml_dtypes.float8_e4m3fn),
        ("e5m2", ml_dtypes.float8_e5m2),
        ("e4m3fnuz", ml_dtypes.float8_e4m3fnuz),
        ("e5m2fnuz", ml_dtypes.float8_e5m2fnuz),
        ("e2m1", ml_dtypes.float4_e2m1fn),
        ("e2m3", ml_dtypes.float6_e2m3fn),
        ("e3m2", ml_dtypes.float6_e3m2fn),
        ("ue8m0", ml_dtypes.float8_e8m0fnu),
    ],
)
def test_a_users_kernel_takes_each_float_of_one_byte(name, dtype):
    x = normal(5, dtype=dtype)
    y = load_byte_copy(name)(x)
    assert y.dtype == dtype and y.tobytes() == x.tobytes()


def test_a_wrong_array_is_refused():
    x = normal(2, 8, dtype=bfloat16)
    with pytest.raises(warpsmith.InputError, match="is read-only"):
        ops.softmax(x, out=np.broadcast_to(x, x.shape))
    with pytest.raises(warpsmith.InputError, match="cannot be exported"):
        ops.softmax(x.view(x.dtype.newbyteorder()))
    with pytest.raises(warpsmith.InputError, match="cannot be exported|no kernel takes"):
        load_byte_copy("e4m3")(normal(5, dtype=ml_dtypes.float8_e4m3))  # It has an infinity.


def test_only_a_result_of_such_a_type_needs_the_package():
    program = """
import sys; sys.modules["ml_dtypes"] = None
import numpy, warpsmith
a = numpy.ones((8, 8), "float16")
print(warpsmith.ops.gemm(a, a)[0, 0])
warpsmith.ops.gemm(a, a, out_dtype="bf16")
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "8.0\n"
    assert result.stderr.endswith("no type for an output of bf16; install ml_dtypes\n")
