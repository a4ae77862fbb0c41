"""Continues a prompt with a Llama on Warpsmith's kernels, on a Hopper GPU or the CPU device."""

import argparse
import sys
import time
import warnings
from typing import Any

import torch
from comparison import compare
from llama import Llama
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer

import warpsmith


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="The capital of France is")
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name or a folder"
    )
    parser.add_argument("--tokens", type=int, default=8, help="the most to generate (default: 8)")
    parser.add_argument("--chat", action="store_true", help="answer the prompt as an assistant")
    parser.add_argument("--device", default=best_device(), help="cpu, cuda, or such as cuda:1")
    parser.add_argument(
        "--compare",
        action="store_true",
        help="fail if the CPU device warns, or if the logits or tokens are not transformers'",
    )
    options = parser.parse_args()
    if options.tokens < 1 or not options.prompt:
        parser.error("give a prompt that is not empty, and at least 1 for --tokens")
    return options


def best_device() -> str:
    """The attention kernel for the prompt needs Hopper."""
    is_hopper = torch.cuda.is_available() and torch.cuda.get_device_capability() == (9, 0)
    return "cuda" if is_hopper else "cpu"


def encode(tokenizer: Any, prompt: str, is_chat: bool) -> Any:
    if not is_chat:
        return tokenizer(prompt, return_tensors="pt").input_ids
    messages = [{"role": "user", "content": prompt}]
    return tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
    ).input_ids


def generate(model: Any, tokenizer: Any, prompt: Tensor, count: int) -> Tensor:
    """Returns the logits, [1, new tokens, vocabulary]."""
    llama = Llama(model, capacity=prompt.shape[1] + count)
    ends = model.generation_config.eos_token_id
    steps: list[Tensor] = []
    tokens: list[int] = []
    with tqdm(total=count * len(llama.layers), unit="layer") as bar:
        for logits in llama.generate(prompt, count, bar.update):
            steps.append(logits)
            tokens.append(int(logits.argmax()))
            bar.set_postfix_str(repr(tokenizer.decode(tokens[-8:])))
            if tokens[-1] in (ends if isinstance(ends, list) else [ends]):
                break
    return torch.stack(steps, dim=1)


def main() -> int:
    options = parse_options()
    if options.compare:
        warnings.simplefilter("error", warpsmith.KernelWarning)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.bfloat16)
    model.to(options.device)
    prompt = encode(tokenizer, options.prompt, options.chat).to(options.device)

    start = time.perf_counter()
    logits = generate(model, tokenizer, prompt, options.tokens)
    seconds = time.perf_counter() - start
    text = tokenizer.decode(logits[0].argmax(-1), skip_special_tokens=True)
    print(text if options.chat else options.prompt + text)
    print(f"{logits.shape[1]} tokens took {seconds:.1f} s on {options.device}.", file=sys.stderr)
    if not options.compare:
        return 0
    comparison = compare(model, prompt, logits)
    print(comparison)
    return 0 if comparison.has_close_logits() and comparison.has_same_tokens() else 1


if __name__ == "__main__":
    sys.exit(main())
