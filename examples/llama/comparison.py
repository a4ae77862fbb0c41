"""Compares the logits and the tokens of a generation with those of transformers.

The exact logits are taken to be those that transformers computes in f32 from the same weights.
bf16's error is how far transformers itself strays from them when it computes in bf16. Warpsmith
rounds to bf16 at fewer places, so it should stray no further. Its bound is twice that error,
because the largest of many rounding errors varies with the order of the additions.
"""

import copy
from typing import Any, NamedTuple

import torch
from torch import Tensor

BOUND_FACTOR = 2


class Comparison(NamedTuple):
    our_error: float
    their_error: float
    largest_logit: float
    our_tokens: list[list[int]]
    their_tokens: list[list[int]]

    def has_close_logits(self) -> bool:
        return self.our_error <= BOUND_FACTOR * self.their_error

    def has_same_tokens(self) -> bool:
        return self.our_tokens == self.their_tokens

    def __str__(self) -> str:
        tokens = "the same" if self.has_same_tokens() else f"other ones: {self.their_tokens}"
        return (
            f"The logits, of up to {self.largest_logit:.1f}, differ from transformers' in f32 by "
            f"at most {self.our_error:.3f}.\n"
            f"Its own in bf16 differ by {self.their_error:.3f}, so the bound is "
            f"{BOUND_FACTOR * self.their_error:.3f}.\n"
            f"The tokens are {self.our_tokens}, and transformers chooses {tokens}."
        )


@torch.no_grad()
def compare(model: Any, prompt: Tensor, logits: Tensor) -> Comparison:
    """`logits` are [batch, new tokens, vocabulary]."""
    count = logits.shape[1]
    ours = logits.argmax(-1)
    whole = torch.cat([prompt, ours[:, :-1]], dim=1)
    exact = copy.deepcopy(model).float()(whole, logits_to_keep=count).logits
    rounded = model(whole, logits_to_keep=count).logits
    theirs = model.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=count,
        do_sample=False,
        repetition_penalty=1.0,
    )
    return Comparison(
        float((logits - exact).abs().max()),
        float((rounded - exact).abs().max()),
        float(exact.abs().max()),
        ours.tolist(),
        theirs[:, prompt.shape[1] :].tolist(),
    )
