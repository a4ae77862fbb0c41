"""Compares the logits and the tokens of a generation with those of transformers.

README.md gives the reason for the bound.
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
            f"The tokens are {self.our_tokens}, and in f32 transformers chooses {tokens}."
        )


def compare(model: Any, prompt: Tensor, logits: Tensor) -> Comparison:
    """`logits` are [batch, new tokens, vocabulary]."""
    count = logits.shape[1]
    ours = logits.argmax(-1)
    whole = torch.cat([prompt, ours[:, :-1]], dim=1)
    exact_model = copy.deepcopy(model).float()
    with torch.no_grad():
        exact = exact_model(whole, logits_to_keep=count).logits
        rounded = model(whole, logits_to_keep=count).logits
    theirs = exact_model.generate(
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
