"""A Llama from transformers, with all its arithmetic on Warpsmith's kernels.

PyTorch only holds the tensors, looks up the embeddings, and copies values into the cache.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from warpsmith import ops

# Is called after each layer.
Progress = Callable[[], object]


class Linear:
    """One or more linear layers with the same input, as a single GEMM."""

    def __init__(self, *layers: Any) -> None:
        # Even one weight is copied. In a mapped file it may lack the 16-byte alignment of TMA.
        self.weight = torch.cat([layer.weight.detach() for layer in layers])
        has_bias = layers[0].bias is not None
        self.bias = torch.cat([layer.bias.detach() for layer in layers]) if has_bias else None

    def __call__(self, x: Tensor, **epilogue: Any) -> Tensor:
        return ops.gemm(x, self.weight, bias=self.bias, **epilogue)


class Norm:
    def __init__(self, norm: Any) -> None:
        self.weight = norm.weight.detach()
        self.epsilon = norm.variance_epsilon

    def __call__(self, x: Tensor) -> Tensor:
        return ops.rms_norm(x, self.weight, self.epsilon)


class Step(NamedTuple):
    """What a layer needs for some new tokens."""

    cos: Tensor
    sin: Tensor
    keys: Tensor
    """[batch, tokens, kv_heads, head_size]: the earlier tokens, and then room for the new ones."""
    values: Tensor


class Layer:
    def __init__(self, layer: Any, config: Any) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self.attention_norm = Norm(layer.input_layernorm)
        self.qkv = Linear(attention.q_proj, attention.k_proj, attention.v_proj)
        self.output = Linear(attention.o_proj)
        self.mlp_norm = Norm(layer.post_attention_layernorm)
        self.gate_and_up = Linear(mlp.gate_proj, mlp.up_proj)
        self.down = Linear(mlp.down_proj)
        self.heads = [config.num_attention_heads, *2 * [config.num_key_value_heads]]

    def __call__(self, x: Tensor, step: Step) -> Tensor:
        """The GEMMs' epilogues add the residuals, and apply SwiGLU."""
        x = self.output(self._attend(self.attention_norm(x), step), addend=x)
        return self.down(self.gate_and_up(self.mlp_norm(x), activation="swiglu"), addend=x)

    def _attend(self, x: Tensor, step: Step) -> Tensor:
        """The kernels take slices and transposes as they are, so none of these views is copied."""
        count = x.shape[1]
        q, k, v = self.qkv(x).unflatten(-1, (sum(self.heads), -1)).split(self.heads, dim=2)
        q = ops.rotary(q, step.cos, step.sin)
        ops.rotary(k, step.cos, step.sin, out=step.keys[:, -count:])
        step.values[:, -count:] = v

        mixed = torch.empty_like(q)
        by_head = [tensor.transpose(1, 2) for tensor in (q, step.keys, step.values)]
        if count == 1:
            ops.attention_decode(*by_head, out=mixed.transpose(1, 2))
        else:
            ops.attention(*by_head, causal=True, bottom_right=True, out=mixed.transpose(1, 2))
        return mixed.flatten(2)


class Llama:
    """Continues `batch` sequences of equal length, each up to `capacity` tokens."""

    def __init__(self, model: Any, capacity: int, batch: int = 1) -> None:
        config, body = model.config, model.model
        if config.model_type != "llama":
            raise ValueError(f"the model must be a llama, but is a {config.model_type}")
        if config.hidden_act != "silu":
            raise ValueError(f"the activation must be silu, but is {config.hidden_act}")
        self.embeddings = body.embed_tokens.weight.detach()
        self.layers = [Layer(layer, config) for layer in body.layers]
        self.norm = Norm(body.norm)
        self.head = Linear(model.lm_head)

        positions = torch.arange(capacity, device=model.device)[None]
        tables = body.rotary_emb(positions.float(), positions)
        # transformers repeats each angle in both halves of a head.
        self.cos, self.sin = (table[0, :, : config.head_dim // 2] for table in tables)
        self.cache = self.embeddings.new_empty(
            len(self.layers), 2, batch, capacity, config.num_key_value_heads, config.head_dim
        )
        self.length = 0

    def __call__(self, tokens: Tensor, progress: Progress = lambda: None) -> Tensor:
        """Appends tokens, [batch, count], and returns the next token's f32 logits."""
        start, end = self.length, self.length + tokens.shape[1]
        if end > len(self.cos):
            raise ValueError(f"the cache holds {len(self.cos)} tokens, but this makes {end}")
        x = self.embeddings[tokens]
        for index, layer in enumerate(self.layers):
            keys, values = self.cache[index, :, :, :end]
            x = layer(x, Step(self.cos[start:end], self.sin[start:end], keys, values))
            progress()
        self.length = end
        return self.head(self.norm(x[:, -1]), out_dtype=torch.float32)

    def generate(
        self, prompt: Tensor, count: int, progress: Progress = lambda: None
    ) -> Iterator[Tensor]:
        """Decodes greedily, and yields the logits from which each token is chosen."""
        tokens = prompt
        for _ in range(count):
            logits = self(tokens, progress)
            yield logits
            tokens = logits.argmax(-1, keepdim=True)
