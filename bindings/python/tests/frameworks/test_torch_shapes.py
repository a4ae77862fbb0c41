"""The row kernels and `rotary` on the tensors that models have, with their gradients."""

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

import warpsmith
from warpsmith import ops

TOLERANCES = {torch.float32: 1e-4, torch.float16: 4e-3, torch.bfloat16: 3e-2}


@pytest.fixture(params=["eager", "compiled", "cuda"])
def prepare(request):
    torch.manual_seed(0)
    torch.compiler.reset()
    if request.param == "compiled":
        yield torch.compile(fullgraph=True, backend="aot_eager")
    elif request.param == "eager":
        yield lambda function: function
    elif torch.cuda.is_available():
        with torch.device("cuda"):
            yield lambda function: function
    else:
        pytest.skip("PyTorch sees no GPU")


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def assert_same_with_gradients(ours, theirs, *inputs):
    """`theirs` works in float64."""
    leaves = [one.detach().requires_grad_() for one in inputs]
    exact = [one.detach().double().requires_grad_() for one in inputs]
    got, wanted = as_tuple(ours(*leaves)), as_tuple(theirs(*exact))
    weights = [torch.randn_like(one) for one in got]
    got += torch.autograd.grad(got, leaves, weights)
    wanted += torch.autograd.grad(wanted, exact, [one.double() for one in weights])
    tolerance = max(TOLERANCES[one.dtype] for one in inputs)
    for mine, reference in zip(got, wanted, strict=True):
        assert_close(mine.double(), reference, rtol=tolerance, atol=tolerance)
    assert [one.dtype for one in got[-len(inputs) :]] == [one.dtype for one in inputs]


def rms_norm(x, weight=None):
    return functional.rms_norm(x, x.shape[-1:], weight, 1e-6)


def layer_norm(x, weight=None, bias=None):
    return functional.layer_norm(x, x.shape[-1:], weight, bias)


def rotary(x, cos, sin):
    pairs = cos.shape[-1]
    left, right, rest = x[..., :pairs], x[..., pairs : 2 * pairs], x[..., 2 * pairs :]
    cos, sin = cos[..., None, :], sin[..., None, :]
    return torch.cat([left * cos - right * sin, right * cos + left * sin, rest], -1)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_norms_with_vectors_of_any_type_or_none(prepare, dtype):
    x = torch.randn(2, 3, 72, dtype=dtype)
    weight, bias = torch.randn(72), torch.randn(72, dtype=torch.float16)
    for vectors in [(), (weight,)]:
        assert_same_with_gradients(prepare(ops.rms_norm), rms_norm, x, *vectors)
    for vectors in [(), (weight,), (weight, bias)]:
        assert_same_with_gradients(prepare(ops.layer_norm), layer_norm, x, *vectors)
    only_bias = prepare(lambda x, bias: ops.layer_norm(x, bias=bias))
    assert_same_with_gradients(only_bias, lambda x, bias: layer_norm(x) + bias, x, bias)


@pytest.mark.parametrize(
    "part",
    [
        lambda x: x[:, :2],
        lambda x: x[:, -1:],
        lambda x: x[:, :, 1:3],
        lambda x: x.transpose(1, 2),
        lambda x: x[:, ::2, :, :24],
    ],
)
def test_slices_of_a_larger_tensor(prepare, part):
    x, weight = torch.randn(2, 3, 4, 40), torch.randn(40)

    def on_part(rms_norm, layer_norm, softmax, swiglu):
        def call(x, weight):
            rows, own = part(x), weight[: part(x).shape[-1]]
            return rms_norm(rows, own), layer_norm(rows, own), softmax(rows), swiglu(rows, rows)

        return call

    ours = on_part(ops.rms_norm, ops.layer_norm, ops.softmax, ops.swiglu)
    theirs = on_part(
        rms_norm, layer_norm, lambda x: x.softmax(-1), lambda a, b: a * a.sigmoid() * b
    )
    assert_same_with_gradients(prepare(ours), theirs, x, weight)


def test_the_residual_form(prepare):
    def theirs(x, residual, weight):
        return x + residual, rms_norm(x + residual, weight)

    inputs = torch.randn(3, 40), torch.randn(3, 40), torch.randn(40)
    assert_same_with_gradients(prepare(ops.rms_norm_residual), theirs, *inputs)
    only_y = prepare(lambda *given: ops.rms_norm_residual(*given)[1])
    assert_same_with_gradients(only_y, lambda *given: theirs(*given)[1], *inputs)


def test_the_portable_kernels(prepare):
    x, y = torch.randn(50), torch.randn(50)
    assert_same_with_gradients(prepare(ops.vector_add), torch.add, x, y)
    gate = prepare(lambda x, y: ops.map(x, y, gate=True))
    assert_same_with_gradients(gate, lambda x, y: x * y.sigmoid(), x, y)
    assert_same_with_gradients(prepare(ops.reduce), lambda x: x.sum()[None], x.half())
    greatest = prepare(lambda x: ops.reduce(x, max=True))
    assert_same_with_gradients(greatest, lambda x: x.amax()[None], x.clamp(max=1))
    a, b = torch.randn(5, 16).half(), torch.randn(7, 16).half()
    assert_same_with_gradients(prepare(ops.tiled_gemm), functional.linear, a, b)


def test_rotary(prepare):
    x, angles = torch.randn(2, 5, 3, 48).bfloat16(), torch.randn(9, 16)
    cos, sin, positions = angles.cos(), angles.sin(), torch.randint(9, (2, 5))
    ours = prepare(lambda x: ops.rotary(x, cos, sin, positions=positions))
    assert_same_with_gradients(ours, lambda x: rotary(x, cos[positions], sin[positions]), x)
    ours = prepare(lambda x: ops.rotary(x[:, :, 1:], cos[:5], sin[:5]))
    assert_same_with_gradients(ours, lambda x: rotary(x[:, :, 1:], cos[:5], sin[:5]), x)


def test_the_angles_get_no_gradient():
    x, cos = torch.randn(5, 3, 8), torch.randn(5, 4)
    with pytest.raises(warpsmith.InputError, match="'cos' gets no gradient"):
        ops.rotary(x, cos.clone().requires_grad_(), cos)


def test_quantized_rows_are_those_of_rms_norm(prepare):
    x, weight = torch.randn(2, 3, 576).bfloat16(), torch.randn(576)
    y, scales = prepare(ops.rms_norm_quant)(x[:, :2], weight)
    assert (y.dtype, scales.shape) == (torch.float8_e4m3fn, (2, 2, 5))
    restored = y.float() * scales.repeat_interleave(128, -1)[..., :576]
    assert_close(restored, rms_norm(x[:, :2].float(), weight), rtol=2**-4, atol=1e-4)
