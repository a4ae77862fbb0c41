"""Attention for serving, with tensors laid out as models and serving engines have them."""

import math

import pytest
import torch
from torch.testing import assert_close

import warpsmith
from warpsmith import ops

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")
has_hopper = torch.cuda.is_available() and torch.cuda.get_device_capability() == (9, 0)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    torch.manual_seed(0)
    torch.compiler.reset()
    return torch.device(request.param)


@pytest.fixture
def hopper(device):
    if device.type == "cuda" and not has_hopper:
        pytest.skip("attention needs sm_90a")
    return device


def normal(device, *shape, dtype=torch.bfloat16):
    return torch.randn(shape, device=device).to(dtype)


def integers(device, values):
    return torch.tensor(values, dtype=torch.int32, device=device)


def expected(q, k, v):
    """The output and the log-sum-exp in float64, with the mask at the bottom right."""
    group = q.shape[-3] // k.shape[-3]
    k, v = (one.double().repeat_interleave(group, -3) for one in (k, v))
    scores = q.double() @ k.mT / math.sqrt(q.shape[-1])
    queries, keys = scores.shape[-2:]
    is_seen = torch.ones(queries, keys, dtype=torch.bool, device=q.device).tril(keys - queries)
    scores = scores.masked_fill(~is_seen, -math.inf)
    return scores.softmax(-1).nan_to_num() @ v, scores.logsumexp(-1)


def check(q, k, v, out, lse=None):
    want, want_lse = expected(q, k, v)
    assert_close(out.double(), want, rtol=1e-2, atol=1e-2)
    if lse is not None:
        assert_close(lse.double(), want_lse, rtol=1e-5, atol=2e-4)


def test_a_prompt_and_then_tokens_over_a_preallocated_cache(hopper):
    cache = torch.full((2, 2, 3, 640, 64), math.nan, dtype=torch.bfloat16, device=hopper)
    length = 0
    for tokens in (500, 11, 1, 1):
        projected = normal(hopper, 2, tokens, 15, 64).transpose(1, 2)
        q, *new = projected.split([9, 3, 3], 1)
        cache[:, :, :, length : length + tokens] = torch.stack(new)
        length += tokens
        k, v = cache[:, :, :, :length]
        out = q.new_empty(2, tokens, 9, 64).transpose(1, 2)
        if tokens > 1:
            assert ops.attention(q, k, v, causal=True, bottom_right=True, out=out) is out
        else:
            assert ops.attention_decode(q, k, v, out=out) is out
        check(q, k, v, out)


def test_packed_sequences_in_flash_attentions_layout(hopper):
    query_offsets, key_offsets = [0, 3, 3, 140, 150], [0, 200, 205, 342, 342]
    q = normal(hopper, 150, 4, 64).transpose(0, 1)[None]
    k, v = normal(hopper, 2, 342, 2, 64).transpose(1, 2)[:, None]
    k[:, :, 200:205] = v[:, :, 200:205] = math.nan
    out, lse = ops.attention(
        q,
        k,
        v,
        causal=True,
        bottom_right=True,
        query_offsets=integers(hopper, query_offsets),
        key_offsets=integers(hopper, key_offsets),
        lse=True,
        out=(torch.empty_like(q), torch.empty(1, 150, 4, device=hopper).mT),
    )
    for i in range(4):
        rows, keys = slice(*query_offsets[i : i + 2]), slice(*key_offsets[i : i + 2])
        check(q[:, :, rows], k[:, :, keys], v[:, :, keys], out[:, :, rows], lse[:, :, rows])


def test_the_log_sum_exp_joins_the_halves_of_a_cache(hopper):
    q, (k, v) = normal(hopper, 1, 2, 5, 128), normal(hopper, 2, 1, 2, 300, 128)
    early, early_lse = ops.attention(q, k[:, :, :170], v[:, :, :170], lse=True)
    late, late_lse = ops.attention_decode(q, k[:, :, 170:], v[:, :, 170:], lse=True)
    lse = torch.logaddexp(early_lse, late_lse)
    out = early * (early_lse - lse).exp()[..., None] + late * (late_lse - lse).exp()[..., None]
    check(q, k, v, out, lse)


@pytest.mark.parametrize("page_size", [16, 64])
@pytest.mark.parametrize("compiled", [False, True])
def test_a_paged_cache_in_vllms_layout(device, page_size, compiled):
    lengths = [300, 0, 65]
    width = 320 // page_size
    table = torch.randperm(3 * width, device=device).int().view(3, width)
    q = normal(device, 3, 2, 6, 128, dtype=torch.float16).transpose(1, 2)
    sequences = normal(device, 2, 3, 320, 2, 128, dtype=torch.float16)
    for i, length in enumerate(lengths):
        sequences[:, i, length:] = math.nan
    pages = sequences.new_empty(2, 3 * width, page_size, 2, 128)
    pages[:, table.flatten()] = sequences.view(pages.shape)
    for i, length in enumerate(lengths):
        table[i, math.ceil(length / page_size) :] = -1

    decode = (
        torch.compile(ops.attention_decode, fullgraph=True) if compiled else ops.attention_decode
    )
    k, v = pages.transpose(2, 3)
    out, lse = decode(q, k, v, lengths=integers(device, lengths), page_table=table, lse=True)
    for i, length in enumerate(lengths):
        check(q[i], *sequences[:, i, :length].transpose(1, 2), out[i], lse[i])


def test_a_batch_can_share_one_cache(device):
    q, cache = normal(device, 3, 4, 1, 64), normal(device, 2, 1, 2, 600, 64)
    k, v = cache.expand(2, 3, 2, 600, 64)
    check(q, k, v, ops.attention_decode(q, k, v))


def test_mistakes_are_named():
    q, k = normal("cpu", 1, 2, 1, 64), normal("cpu", 1, 2, 8, 64)
    offsets = integers("cpu", [0, 1])
    with pytest.raises(warpsmith.InputError, match="'lengths' must be s32, but is s64"):
        ops.attention_decode(q, k, k, lengths=torch.tensor([8]))
    with pytest.raises(warpsmith.InputError, match="needs 'causal' too"):
        ops.attention(q, k, k, bottom_right=True)
    with pytest.raises(warpsmith.InputError, match="key_offsets"):
        ops.attention(q, k, k, query_offsets=offsets)
    with pytest.raises(warpsmith.InputError, match=r"\[1, heads, total length, head_size\]"):
        ops.attention(q[0], k[0], k[0], query_offsets=offsets, key_offsets=offsets)


@needs_gpu
def test_a_cuda_graph_follows_the_lengths():
    q, (k, v) = normal("cuda", 1, 8, 1, 128), normal("cuda", 2, 1, 2, 4096, 128)
    lengths = integers("cuda", [1])
    ops.attention_decode(q, k, v, lengths=lengths)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = ops.attention_decode(q, k, v, lengths=lengths)
    for length in (4096, 7, 1500):
        lengths.fill_(length)
        graph.replay()
        check(q, k[:, :, :length], v[:, :, :length], out)
