"""A gradient is right, or the call is an error."""

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad
from torch.testing import assert_close

import warpsmith
from samples import SAXPY, SAXPY_SIGNATURE, load_scale, load_scale_in_place
from warpsmith import differentiable, ops

scale, scale_in_place = load_scale(), load_scale_in_place()
saxpy = warpsmith.load(SAXPY, SAXPY_SIGNATURE)
scale_pair = differentiable(scale, lambda x, dy, a: scale(dy, a))
in_place_pair = differentiable(scale_in_place, lambda y, dy, a: scale_in_place(dy, a))
saxpy_pair = differentiable(saxpy, lambda x, y, dy, a: (dy * a, dy))


@pytest.fixture(params=["eager", "compiled"])
def prepare(request):
    torch.manual_seed(0)
    torch.compiler.reset()
    if request.param == "eager":
        return lambda function: function
    return torch.compile(fullgraph=True, backend="aot_eager")


def leaf(*shape):
    return torch.randn(*shape, requires_grad=True)


def gradient(function, x):
    result = function(x)
    return result, torch.autograd.grad(result.sin().sum(), x)


def result_is_ignored(x):
    y = x.clone()
    in_place_pair(y, 3.0)
    return y + x


def a_view_is_changed(x):
    y = torch.stack([x, x])
    in_place_pair(y[1], 3.0)
    return y.sum(0)


def a_constant_is_changed(x):
    y = torch.zeros(4)
    saxpy_pair(x, y, 4.0)
    return y


def the_result_is_changed(x):
    return scale_pair(x, 2.0).mul_(2)


def a_scalar_is_numpys(x):
    return scale_pair(x, np.float32(4))


def forward_gives_a_list(x):
    pair = differentiable(lambda x: [scale(x, 3.0), x], lambda x, d0, d1: 3 * d0 + d1)
    first, second = pair(x)
    return first + second


def a_constant_is_a_keyword(x):
    pair = differentiable(lambda x, by: x * by[0], lambda x, dy, by: dy * by[0])
    return pair(x, by=[torch.full((4,), 4.0)])


@pytest.mark.parametrize(
    "four_times",
    [
        result_is_ignored,
        a_view_is_changed,
        a_constant_is_changed,
        the_result_is_changed,
        a_scalar_is_numpys,
        forward_gives_a_list,
        a_constant_is_a_keyword,
    ],
)
def test_the_gradient_is_right(prepare, four_times):
    x = leaf(4)
    assert_close(gradient(prepare(four_times), x), gradient(lambda x: 4 * x, x))


def test_backward_gets_the_value_from_before_a_change(prepare):
    pair = differentiable(scale_in_place, lambda y, dy, a: y)
    x = leaf(4)
    prepare(lambda x: pair(x.clone(), 3.0))(x).sum().backward()
    assert_close(x.grad, x.detach())


@pytest.mark.parametrize("strict", [False, True])
def test_a_model_with_parameters_is_exported(strict):
    class Model(torch.nn.Linear):
        def forward(self, x):
            return ops.rms_norm(x, self.bias) + scale_pair(self.bias, 2.0)

    model, x = Model(4, 4), torch.randn(4)
    assert_close(torch.export.export(model, (x,), strict=strict).module()(x), model(x))


def pair_of(forward, backward=lambda x, dy, **_: dy):
    return differentiable(forward, backward)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda x, w: in_place_pair(x, 2.0), "leaf Variable"),
        (lambda x, w: scale_in_place(x * 2, 2.0), "scale has no gradient"),
        (lambda x, w: scale(x.detach(), 2.0, out=w * 2), "scale has no gradient"),
        (lambda x, w: pair_of(lambda y: scale_in_place(y, 2.0))(x * 2), "forward has changed"),
        (
            lambda x, w: pair_of(lambda x, y: saxpy(x, y, 1))(x, y=torch.ones(4)),
            "changed its tensor 1",
        ),
        (lambda x, w: pair_of(lambda y: y[1:].mul_(2))(x * 2), "forward has changed"),
        (
            lambda x, w: pair_of(ops.softmax, lambda x, dy: scale_in_place(dy, 2.0))(x),
            "backward has changed",
        ),
        (lambda x, w: pair_of(ops.rms_norm)(x, weight=w), "passed by keyword"),
        (lambda x, w: pair_of(lambda both: both[0].detach())([x, w]), "inside a list"),
        (lambda x, w: pair_of(lambda x: ops.rms_norm(x, w))(x), "not one of its arguments"),
        (lambda x, w: pair_of(lambda x: ops.softmax_backward(x, w))(x), "has no gradient"),
        (lambda x, w: pair_of(lambda x: {"y": x * 2})(x)["y"], "forward must give a tensor"),
        (lambda x, w: pair_of(ops.softmax, lambda x, dy: (dy, dy))(x), "but gave 2"),
        (lambda x, w: pair_of(ops.softmax, lambda x, dy: dy.repeat(2, 1))(x), "gradient of shape"),
        (lambda x, w: scale(x.detach(), a=w[0]), "tensor in its place"),
        (lambda x, w: ops.rms_norm(x, w, w[0]), "tensor in its place"),
        (lambda x, w: ops.gemm(*[x[None].half()] * 2, alpha=w[0] / w[0]), "tensor in its place"),
    ],
)
def test_a_gradient_that_would_be_wrong_is_an_error(prepare, call, message):
    with pytest.raises((warpsmith.InputError, RuntimeError), match=message):
        (prepare(call)(leaf(4), leaf(4)) * 2).sum().backward()


def test_a_saved_tensor_that_a_kernel_overwrites_is_noticed(prepare):
    x, saved = leaf(4), torch.ones(2, 4)
    pair = differentiable(lambda x, by: x * by, lambda x, dy, by: dy * by)
    for loss in ((x * saved).sum(), pair(x, by=saved[0]).sum()):
        with torch.no_grad():
            prepare(lambda row: scale_in_place(row, 2.0) + 1)(saved[0])
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()


def test_a_launch_that_faults_has_changed_its_output_too():
    saved = torch.ones(4)
    loss = (leaf(4) * saved).sum()
    with pytest.raises(warpsmith.KernelFault):
        load_scale(grid="n + 1")(torch.ones(4), 2.0, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


CALLS = [
    ops.softmax,
    lambda x: ops.rms_norm(x, torch.ones(4)),
    lambda x: ops.gemm(x[None].half(), torch.ones(4, 4).half())[0],
    lambda x: scale(torch.ones(4), 2.0, out=x * 2),
    lambda x: scale_pair(x, 2.0),
]


@pytest.mark.parametrize("call", CALLS)
def test_forward_mode_is_an_error(prepare, call):
    def tangent_of(x):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(x + call(forward_ad.make_dual(x, x))).tangent

    for x in (torch.ones(4), leaf(4)):
        with pytest.raises((warpsmith.InputError, RuntimeError), match="no forward-mode"):
            prepare(tangent_of)(x)
    with forward_ad.dual_level():
        assert call(torch.ones(4)).shape == (4,)


@pytest.mark.parametrize("call", CALLS)
def test_torch_func_is_an_error(call):
    for transform in (torch.func.jacrev, torch.func.vmap, torch.func.functionalize):
        with pytest.raises(warpsmith.InputError, match="torch.func"):
            transform(lambda x: call(x.flatten()[4:]))(torch.ones(1, 8))


def gemm_in_f64(a, b, bias=None, out_dtype=torch.float32):
    return (a.double() @ b.double().T + (0 if bias is None else bias.double())).to(out_dtype)


@pytest.mark.parametrize("out_dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("of_result, of_operands", [(1e6, 1e-3), (1e-9, 1e3), (0, 1)])
def test_a_results_gradient_need_not_fit_in_f16(prepare, out_dtype, of_result, of_operands):
    a, b = ((torch.rand(rows, 16) * of_operands).half() for rows in (8, 24))
    dc = (torch.rand(8, 24) * of_result).to(out_dtype)
    dc[4:] = -dc[:4] * 1e-3
    dc[0] = 0
    dc[5] = -dc[1:4].sum(0)  # So that the gradient of the bias fits.

    def gradients(gemm):
        leaves = [one.clone().requires_grad_() for one in (a, b, b[:, 0])]
        return torch.autograd.grad(gemm(*leaves), leaves, dc)

    ours = gradients(prepare(lambda a, b, bias: ops.gemm(a, b, bias=bias, out_dtype=out_dtype)))
    wanted = gradients(lambda *leaves: gemm_in_f64(*leaves, out_dtype))
    assert_close(ours[0], wanted[0], rtol=2e-3, atol=1e-7)
    for got, right in zip(ours[1:], wanted[1:], strict=True):
        assert_close(got, right, rtol=2e-3, atol=2e-3 * float(right.abs().max()) + 1e-7)


@pytest.mark.parametrize("out_dtype", [torch.float16, torch.float32])
def test_a_second_derivative_is_right_or_an_error(out_dtype):
    a, b = ((torch.rand(8, 8) / 16).half().requires_grad_() for _ in range(2))

    def second(function):
        (first,) = torch.autograd.grad(function(a, b).square().sum(), a, create_graph=True)
        return torch.autograd.grad(first.square().sum(), (a, b))

    ours = second(lambda a, b: ops.gemm(a, b, out_dtype=out_dtype))
    assert_close(ours, second(gemm_in_f64), rtol=5e-3, atol=1e-7)
    with pytest.raises(warpsmith.InputError, match="rms_norm_backward has no gradient"):
        second(lambda a, b: ops.rms_norm(a, b[0]))
    with pytest.raises(warpsmith.InputError, match="scale has no gradient"):
        second(lambda a, b: scale_pair(a[0].float(), 2.0))
