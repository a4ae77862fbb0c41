"""Calls the rotary kernel from PyTorch.

example-rotary sm_90a rotary.wsb && python from_pytorch.py rotary.wsb
"""

import sys
from collections.abc import Callable

import torch
from torch import Tensor

import warpsmith

kernel = warpsmith.load(sys.argv[1])


def backward(x: Tensor, cos: Tensor, sin: Tensor, dy: Tensor) -> tuple[Tensor, None, None]:
    # A rotation's transpose turns the other way. The angles are constants, with no gradient.
    return kernel(dy, cos, -sin), None, None


rotary = warpsmith.differentiable(kernel, backward)


def reference(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    left, right = x.float().chunk(2, dim=-1)
    cos = cos[:, None, :]
    sin = sin[:, None, :]
    return torch.cat([left * cos - right * sin, right * cos + left * sin], dim=-1).to(x.dtype)


def angles(tokens: int, head_size: int) -> Tensor:
    frequencies = 10000.0 ** -(torch.arange(0, head_size, 2) / head_size)
    return torch.outer(torch.arange(tokens), frequencies)


def verify(
    name: str, function: Callable[..., Tensor], tokens: int, heads: int, head_size: int
) -> None:
    x = torch.randn(tokens, heads, head_size, dtype=torch.bfloat16, requires_grad=True)
    dy = torch.randn_like(x)
    theta = angles(tokens, head_size)
    got = function(x, theta.cos(), theta.sin())
    wanted = reference(x, theta.cos(), theta.sin())
    torch.testing.assert_close(got, wanted)
    torch.testing.assert_close(torch.autograd.grad(got, x, dy), torch.autograd.grad(wanted, x, dy))
    print(f"{name}: y and dx are right at {tokens} x {heads} x {head_size}")


compiled = torch.compile(rotary, fullgraph=True, dynamic=True)
for shape in [(7, 3, 128), (5, 17, 80)]:
    verify("eager", rotary, *shape)
    verify("compiled", compiled, *shape)
