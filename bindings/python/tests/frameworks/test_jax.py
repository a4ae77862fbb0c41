import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import warpsmith
from samples import (
    SAXPY,
    SAXPY_SIGNATURE,
    SCALARS,
    differentiable_product,
    load_byte_copy,
    load_compiled,
    load_counter,
    load_put,
    load_scale,
    load_scale_in_place,
    normal,
    resident_bytes,
    rms_norm,
)
from warpsmith import ops

jax = pytest.importorskip("jax")
jnp = jax.numpy


@pytest.fixture(params=["cpu", "cuda"], autouse=True)
def device(request):
    try:
        found = jax.devices(request.param)[0]
    except RuntimeError:
        pytest.skip("JAX sees no GPU")
    with jax.default_device(found):
        yield


def array(*shape, dtype="float32", seed=0):
    return jnp.asarray(normal(*shape, seed=seed), dtype)


def assert_same_gradients(ours, theirs, *inputs, tolerance=1e-4):
    def outcome(function):
        result, pull_back = jax.vjp(function, *inputs)
        return result, *pull_back(array(*result.shape, dtype=result.dtype, seed=7))

    for got, wanted in zip(jax.jit(lambda: outcome(ours))(), outcome(theirs), strict=True):
        assert got.dtype == wanted.dtype
        assert_allclose(got.astype("float32"), wanted.astype("float32"), tolerance, tolerance)


def test_rms_norm_under_jit_with_gradients():
    assert_same_gradients(ops.rms_norm, rms_norm, array(2, 3, 40), array(40))


def test_gemm_under_jit_with_gradients():
    inputs = array(24, 32, dtype="bfloat16"), array(40, 32, dtype="bfloat16"), array(40)
    assert_same_gradients(
        lambda a, b, bias: ops.gemm(a, b, bias=bias, out_dtype=jnp.float32),
        lambda a, b, bias: a @ b.T + bias,
        *inputs,
        tolerance=0.1,
    )


def test_a_users_pair_under_jit_with_gradients():
    product = differentiable_product()
    assert_same_gradients(
        lambda a, b: product(a, b, 3), lambda a, b: 3 * a * b, array(3, 4), array(3, 4, seed=1)
    )


@pytest.mark.parametrize("factor, size", [(1e6, 1e-3), (1e-9, 1e4)])
def test_an_f32_gradient_need_not_fit_in_f16(factor, size):
    a = jnp.full((8, 16), size, "float16")

    def gradients(gemm):
        return jax.jit(jax.grad(lambda a, b: (gemm(a, b) * factor).sum(), (0, 1)))(a, a)

    ours = gradients(lambda a, b: ops.gemm(a, b, out_dtype="float32"))
    assert_allclose(ours, gradients(lambda a, b: a.astype("float32") @ b.astype("float32").T), 2e-3)


def test_a_pair_that_works_in_place_has_gradients():
    scale = warpsmith.differentiable(load_scale_in_place(), lambda y, dy, a: dy * a)
    assert_same_gradients(lambda y: scale(y, 3) + y, lambda y: 4 * y, array(4))


@pytest.mark.parametrize("prepare", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_no_gradient_is_lost_in_silence(prepare):
    x, weight = array(2, 8), array(8)

    def pair(forward):
        return warpsmith.differentiable(forward, lambda x, dy, **_: dy)

    for wrong in (
        lambda w: pair(lambda x, weight: ops.rms_norm(x, weight))(x, weight=w),
        lambda w: pair(lambda x, rest: ops.rms_norm(x, *rest))(x * w, rest=[w]),
        lambda w: pair(lambda x: ops.rms_norm(x, w))(x),
        lambda w: pair(lambda x: ops.rms_norm(x, w))(x * w),
        lambda w: warpsmith.differentiable(ops.softmax, lambda x, dy: dy[None])(w),
        lambda w: ops.gemm(x.astype("float16"), x.astype("float16"), alpha=w[0] / w[0]),
        lambda w: ops.softmax_backward(w, w),
        lambda w: ops.rms_norm_backward(x, w, x)[0],
    ):
        gradient = jax.grad(lambda w, wrong=wrong: wrong(w).sum().astype("float32"))
        with pytest.raises(Exception, match="(?i)differentiat|closed-over|shape|known as|leak"):
            prepare(gradient)(weight)
    with pytest.raises(Exception, match="forward-mode|differentiated"):
        prepare(jax.jacfwd(ops.rms_norm))(x, weight)


def test_a_new_result_shows_no_old_memory():
    x = jnp.ones(4)
    left = jnp.nan if x.device.platform == "cpu" else 0
    assert_allclose(jax.jit(lambda x: load_scale("n / 2")(x, 2))(x), [2, 2, left, left])
    assert_allclose(load_scale("n / 2")(x, 2, out=x), [2, 2, 1, 1])


@pytest.mark.parametrize("dtype, scalar, wanted", SCALARS)
def test_a_scalar_keeps_its_value(dtype, scalar, wanted):
    assert load_put(dtype)(jnp.zeros(2, "int32"), scalar).tobytes() == wanted.tobytes()


def test_a_kernel_lives_as_long_as_xla_needs_it():
    x = array(4)
    compiled = jax.jit(lambda x: load_counter(2)(x)).lower(x).compile()
    assert [int(compiled(x)[0]) for _ in range(2)] == [0, 1]
    slow = jnp.linalg.matrix_power(jnp.ones((300, 300)), 9)[0]
    assert load_counter(3)(slow)[0] == 0
    before = resident_bytes()
    assert all(load_counter(words=1 << 22)(x)[0] == 0 for _ in range(40))
    assert resident_bytes() - before < 200 << 20, "they have 640 MiB of variables"


def test_each_call_of_a_kernel_with_variables_is_made():
    counter, x = load_counter(4), array(4)
    assert sorted(int(y[0]) for y in jax.jit(lambda x: (counter(x), counter(x)))(x)) == [0, 1]


def test_eager_and_vmap():
    x = array(3, 2, 8)
    assert_allclose(ops.softmax(x), jax.nn.softmax(x), 1e-5)
    assert_allclose(jax.vmap(ops.softmax)(x), jax.nn.softmax(x), 1e-5)


def test_an_array_is_never_changed():
    saxpy = warpsmith.load(SAXPY, SAXPY_SIGNATURE)
    x, y = array(8), jnp.ones(8)
    for call in (saxpy, jax.jit(saxpy, static_argnums=2)):
        assert_allclose(call(x, y, 0.5), 0.5 * x + 1, 1e-6)
        assert (y == 1).all()


def test_subnormal_numbers_are_kept():
    saxpy = warpsmith.load(SAXPY, SAXPY_SIGNATURE)
    bits = jax.lax.bitcast_convert_type
    y = saxpy(bits(jnp.array([3]), "float32"), jnp.zeros(1), 2)
    assert bits(y, "int32")[0] == 6


def test_fnuz_arrays_reach_a_kernel():
    x = jnp.array([0.5, -3, 12], jnp.float8_e4m3fnuz)
    assert jax.jit(load_byte_copy("e4m3fnuz"))(x).astype("float32").tolist() == [0.5, -3, 12]


def test_a_warning_from_xlas_thread_reaches_python(monkeypatch):
    monkeypatch.setenv("WARPSMITH_DUMP_DIR", str(Path(__file__) / "under_a_file"))
    program = "import jax, warpsmith; print(jax.jit(warpsmith.ops.softmax)(jax.numpy.ones(2)))"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "[0.5 0.5]\n"
    assert result.stderr.count("KernelWarning: ") == 1


def test_a_wrong_call_is_explained():
    with pytest.raises(Exception, match="dimension 0 of 'weight' must be width"):
        jax.jit(ops.rms_norm)(array(2, 8), array(7)).block_until_ready()
    with pytest.raises(warpsmith.InputError, match="must be JAX's too"):
        ops.softmax(array(8), out=normal(8))
    with pytest.raises(warpsmith.InputError, match="known as JAX traces"):
        jax.jit(ops.rms_norm)(array(2, 8), array(8), 0.5)


def test_described_kernels_and_bundles_of_two_launches(tmp_path):
    total = load_compiled(tmp_path, "reduce")

    def function(x):
        counts = ops.histogram((x > 0).astype("uint8"), jnp.zeros(2, "uint32"))
        return ops.reduce(ops.vector_add(x, x), min=True), total(x), counts

    x = array(5000)
    least, summed, counts = jax.jit(function)(x)
    assert_allclose(least, [2 * x.min()])
    assert_allclose(summed, [x.sum()], rtol=1e-4)
    assert counts.tolist() == [(x <= 0).sum(), (x > 0).sum()]
