import ctypes
import gc

import numpy as np
import pytest
import torch
import torch.distributed as dist
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional
from torch.testing import assert_close

import warpsmith
from samples import (
    SAXPY,
    SAXPY_SIGNATURE,
    SCALARS,
    differentiable_product,
    interrupt_once_set,
    load_byte_copy,
    load_compiled,
    load_counter,
    load_endless,
    load_product,
    load_put,
    load_scale,
    normal,
)
from warpsmith import ops

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")
BFLOAT = {"rtol": 2e-2, "atol": 1e-1}


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    torch.manual_seed(0)
    torch.compiler.reset()
    return torch.device(request.param)


@pytest.fixture(params=["eager", "compiled"])
def prepare(request):
    return (lambda f: f) if request.param == "eager" else torch.compile(fullgraph=True)


def randn(device, *shape, dtype=torch.float32):
    return torch.randn(*shape, dtype=dtype, device=device)


def assert_same_gradients(ours, theirs, *inputs, **tolerance):
    def outcome(function):
        leaves = [one.clone().requires_grad_() for one in inputs]
        result = function(*leaves)
        (result * torch.arange(result.shape[-1], device=result.device).cos()).sum().backward()
        return [result, *(leaf.grad for leaf in leaves)]

    assert_close(outcome(ours), outcome(theirs), **tolerance)


def test_rms_norm_has_gradients(device, prepare):
    assert_same_gradients(
        prepare(lambda x, weight: ops.rms_norm(x + 1, weight, 1e-3) * 2),
        lambda x, weight: functional.rms_norm(x + 1, (40,), weight, 1e-3) * 2,
        randn(device, 2, 3, 40),
        randn(device, 40),
    )


@pytest.mark.parametrize("has_bias", [False, True])
def test_gemm_has_gradients(device, prepare, has_bias):
    shapes = [(24, 32), (40, 32), (40,)][: 2 + has_bias]
    assert_same_gradients(
        prepare(lambda a, b, bias=None: ops.gemm(a, b, bias=bias)),
        functional.linear,
        *(randn(device, *shape, dtype=torch.bfloat16) for shape in shapes),
        **BFLOAT,
    )


def test_a_scaled_gemm_into_f32_has_gradients(device, prepare):
    assert_same_gradients(
        prepare(lambda a, b: ops.gemm(a, b, alpha=0.5, out_dtype=torch.float32)),
        lambda a, b: 0.5 * a.float() @ b.float().mT,
        *(randn(device, 2, rows, 16, dtype=torch.float16) for rows in (8, 24)),
        rtol=1e-2,
        atol=1e-2,
    )


def test_a_users_pair_has_gradients(device, prepare):
    product = differentiable_product()
    assert_same_gradients(
        prepare(lambda a, b: product(a, b, scale=3.0)),
        lambda a, b: 3 * a * b,
        randn(device, 3, 4),
        randn(device, 3, 4),
    )


def test_the_gradient_of_a_sum_is_laid_out_for_the_kernel(device):
    x, weight = randn(device, 3, 8), randn(device, 8).requires_grad_()
    ops.rms_norm(x, weight).sum().backward()
    assert_close(weight.grad, functional.rms_norm(x, (8,), eps=1e-6).sum(0))


def test_the_rest_of_the_library(device, prepare):
    q = randn(device, 1, 2, 10, 64, dtype=torch.bfloat16)
    a, b = (randn(device, rows, 32).to(torch.float8_e4m3fn) for rows in (8, 16))
    scale = torch.full((1,), 0.5, device=device)

    def ours(q, a, b):
        total, _ = ops.rms_norm_residual(q, q, q[0, 0, 0])
        attended = ops.attention(q, q, q, causal=True)
        return ops.softmax(total), attended, ops.gemm(a, b, scales=(scale, scale))

    attended = functional.scaled_dot_product_attention(q, q, q, is_causal=True)
    wanted = (2 * q).softmax(-1), attended, (a.float() @ b.float().T / 4).bfloat16()
    assert_close(prepare(ours)(q, a, b), wanted, **BFLOAT)


def test_out_and_inout_are_written(device, prepare):
    saxpy = warpsmith.load(SAXPY, SAXPY_SIGNATURE)

    def twice(x, whole):
        ops.softmax(x, out=whole[1])
        saxpy(x, whole[1], 2)
        return whole.sum()

    x, whole = randn(device, 8), torch.zeros(3, 8, device=device)
    assert_close(prepare(twice)(x, whole), 1 + 2 * x.sum())
    assert_close(whole[1], x.softmax(0) + 2 * x)


def test_a_new_result_shows_no_old_memory(device, prepare):
    half, reads_y = load_scale("n / 2"), load_scale(source="y")
    x = torch.ones(4, device=device)
    left = torch.nan if device.type == "cpu" else 0
    y = prepare(lambda x: half(half(x + 1, 1)[:2].repeat(2), 2))(x)
    assert_close(y, x.new_tensor([4, 4, left, left]), equal_nan=True)
    if device.type == "cpu":
        with pytest.raises(warpsmith.KernelFault, match="uninitialized"):
            prepare(reads_y)(x, 2)


@pytest.mark.parametrize("dtype, scalar, wanted", SCALARS)
def test_a_scalar_keeps_its_value(device, dtype, scalar, wanted):
    put = load_put(dtype)
    compiled = torch.compile(lambda y, value: put(y, value), backend="aot_eager")
    is_refused_by_dynamo = isinstance(scalar, np.uint64)
    for call in (put,) if is_refused_by_dynamo else (put, compiled):
        # The third value meets a graph that takes the scalar as a symbol.
        for value in (2, 3, scalar):
            y = call(torch.zeros(2, dtype=torch.int32, device=device), value)
        assert y.cpu().numpy().tobytes() == wanted.tobytes()


def test_each_load_has_its_own_variables(device, prepare):
    x, counters = randn(device, 1), [load_counter(), load_counter()]
    twice = prepare(lambda counter, x: torch.cat([counter(x), counter(x)]))
    assert [twice(counters[i], x).tolist() for i in (0, 0, 1)] == [[0, 1], [2, 3], [0, 1]]


@pytest.mark.parametrize(
    "trace",
    [
        lambda model, x: torch.export.export(model, (x,)).module(),
        lambda model, x: torch.export.export(model, (x,), strict=True).module(),
        lambda model, x: make_fx(model)(x),
    ],
    ids=["export", "strict", "make_fx"],
)
def test_a_graph_keeps_its_kernel_and_loses_no_gradient(device, trace, request):
    class Model(torch.nn.Module):
        def forward(self, x):
            return self.scale(x, 0) + self.counter(x)

    model, x = Model(), torch.zeros(1, device=device)
    model.scale = load_scale()
    model.counter = load_counter(words=len(request.node.name))
    graph = trace(model, x)
    del model.counter
    gc.collect()
    first = graph(x)
    assert graph(x) == first + 1
    with pytest.raises(warpsmith.InputError, match="scale has no gradient"):
        graph(x.requires_grad_()).backward()


def test_ctrl_c_ends_a_launch(prepare):
    endless, started = load_endless(), torch.zeros(1, dtype=torch.int32)
    with pytest.raises(KeyboardInterrupt):
        interrupt_once_set(started.numpy())
        prepare(lambda flag: endless(flag))(started)
    assert ops.softmax(torch.ones(4))[0] == 0.25


def test_a_new_shape_compiles_no_new_graph(device):
    product = load_product(["M * N"])
    compiled = torch.compile(
        lambda x, weight: product(ops.rms_norm(x, weight), x, 1), fullgraph=True, dynamic=True
    )
    compiled(randn(device, 3, 8), randn(device, 8))
    x, weight = randn(device, 5, 20), randn(device, 20)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_close(compiled(x, weight), (functional.rms_norm(x, (20,), weight, 1e-6) * x).ravel())


def test_inductor_does_not_pad_a_kernels_rows(device):
    product = load_product()
    x, w = randn(device, 2, 4), randn(device, 4, 1031)

    def squared(x, w):
        wide = x @ w
        return product(wide, wide, 1)

    with torch._inductor.config.patch(disable_padding_cpu=False):
        assert_close(torch.compile(squared, fullgraph=True)(x, w), (x @ w) ** 2)


@pytest.mark.parametrize("dtype", ["e4m3fnuz", "e5m2fnuz"])
def test_fnuz_tensors_reach_a_kernel(dtype):
    x = torch.tensor([0.5, -3, 12]).to(getattr(torch, f"float8_{dtype}"))
    assert_close(load_byte_copy(dtype)(x).float(), x.float())
    with pytest.raises(warpsmith.InputError, match=f"must be {dtype[:4]}, but is {dtype}"):
        load_byte_copy(dtype[:4])(x)


def test_no_gradient_is_lost_in_silence(device):
    x = randn(device, 2, 8).requires_grad_()
    with pytest.raises(warpsmith.InputError, match="softmax has no gradient"):
        ops.softmax(x, out=torch.empty_like(x))
    with torch.inference_mode():
        assert_close(ops.softmax(x), x.softmax(-1))
    saved = torch.ones_like(x)
    loss = (x * saved).sum()
    ops.softmax(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_tensors_that_are_more_than_their_memory():
    x = torch.randn(1, 8)
    assert_close(ops.softmax(torch._neg_view(x)), (-x).softmax(-1))
    with pytest.raises(RuntimeError, match="negation"):
        ops.softmax(x, out=torch._neg_view(x))
    with pytest.raises(warpsmith.InputError, match="must not be 0"):
        ops.softmax(x.expand(2, 8), out=torch.zeros(8).expand(2, 8))
    assert ops.softmax(x.to("meta")).shape == (1, 8)
    weight = normal(8)
    assert_close(ops.rms_norm(x, weight), ops.rms_norm(x, torch.from_numpy(weight)))
    with pytest.raises(warpsmith.InputError, match="must be PyTorch's too"):
        ops.softmax(x[0], out=weight)


@needs_gpu
def test_cuda_launches_follow_the_current_stream():
    x, stream = torch.zeros(4, 8, device="cuda"), torch.cuda.Stream()
    ops.softmax(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(100_000_000)
        x[:, 0] = 100
        y = ops.softmax(x)
    stream.synchronize()
    assert_close(y, x.softmax(-1))


@needs_gpu
def test_cuda_graphs_capture_a_first_call():
    driver_version = ctypes.c_int()
    ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(driver_version))
    if driver_version.value < 12030:
        pytest.skip("before CUDA 12.3, the driver loads no module during a capture")
    x, weight = torch.zeros(4, 777, device="cuda"), torch.ones(777, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = ops.rms_norm(x, weight)
    x.normal_()
    graph.replay()
    assert_close(y, functional.rms_norm(x, (777,), weight, 1e-6))


def run_rank(rank, folder, kind):
    dist.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    device = torch.device(kind, rank % torch.cuda.device_count() if kind == "cuda" else None)
    a, b = (torch.from_numpy(normal(rows, 64, dtype="float16")).to(device) for rows in (16, 24))
    dist.barrier()
    partial = ops.gemm(a.chunk(2, 1)[rank], b.chunk(2, 1)[rank], out_dtype=torch.float32).cpu()
    dist.all_reduce(partial)
    assert_close(partial, (a.double() @ b.double().T).float().cpu(), rtol=1e-4, atol=1e-4)
    dist.destroy_process_group()


def test_two_ranks_share_one_cache(device, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("WARPSMITH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.spawn(run_rank, (tmp_path, device.type), nprocs=2)
    assert "[cache]" not in capfd.readouterr().err
    assert len(list((tmp_path / "cache").iterdir())) == 1


def test_described_kernels_and_bundles_of_two_launches(device, prepare, tmp_path):
    total = load_compiled(tmp_path, "reduce")

    def function(x, a, b, counts):
        ops.histogram((x > 0).to(torch.uint8), counts)
        doubled = ops.vector_add(x, x)
        return ops.reduce(doubled, max=True), total(doubled), ops.tiled_gemm(a, b)

    for size in (300, 5000):
        x, a = randn(device, size), randn(device, size // 100, 16, dtype=torch.float16)
        counts = torch.zeros(2, dtype=torch.int32, device=device).view(torch.uint32)
        greatest, summed, product = prepare(function)(x, a, a[:2], counts)
        assert_close(greatest[0], 2 * x.max())
        assert_close(summed[0], 2 * x.sum(), rtol=1e-4, atol=1e-3)
        assert_close(product, a @ a[:2].T, **BFLOAT)
        assert counts.view(torch.int32).tolist() == [(x <= 0).sum(), (x > 0).sum()]
