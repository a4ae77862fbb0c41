"""examples/llama, on a tiny model with random weights."""

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from samples import ROOT

VOCABULARY = 100


@pytest.fixture(autouse=True)
def example_is_importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/llama")


@pytest.fixture(params=["cpu", "cuda"])
def device(request, example_is_importable):
    from main import best_device

    if request.param == "cuda" and best_device() != "cuda":
        pytest.skip("PyTorch sees no Hopper GPU")
    return request.param


def tiny_llama(**changes):
    """As in SmolLM2, the width is no multiple of 128, and three query heads share a KV head."""
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=192,
        intermediate_size=328,
        num_hidden_layers=2,
        num_attention_heads=3,
        num_key_value_heads=1,
        initializer_range=0.1,
        eos_token_id=None,
        **changes,
    )
    model = LlamaForCausalLM(config).eval()
    for vector in model.parameters():
        if vector.ndim == 1:
            vector.data += 0.2 * torch.randn_like(vector)

    for parameter in model.parameters():  # `model.bfloat16()` would round the frequencies too.
        parameter.data = parameter.data.bfloat16()
    return model


def test_the_command_generates_what_transformers_does(device, tmp_path, monkeypatch, capsys):
    from main import main

    tiny_llama().save_pretrained(tmp_path)
    words = Tokenizer(models.WordLevel({f"w{i}": i for i in range(VOCABULARY)}, "w0"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(tmp_path)
    arguments = ["w3 w1 w4 w15 w9", f"--model={tmp_path}", f"--device={device}", "--compare"]
    monkeypatch.setattr("sys.argv", ["main.py", *arguments])
    status = main()
    printed = capsys.readouterr()
    assert status == 0, printed.out
    assert "transformers chooses the same" in printed.out
    assert "16/16" in printed.err


def test_a_batch_with_biases_whose_prompt_comes_in_two_parts(device):
    from comparison import compare
    from llama import Llama

    model = tiny_llama(attention_bias=True, mlp_bias=True, head_dim=128).to(device)
    prompt = torch.randint(VOCABULARY, (2, 9), device=device)
    llama = Llama(model, capacity=11, batch=2)
    llama(prompt[:, :4])
    logits = torch.stack(list(llama.generate(prompt[:, 4:], 3)), dim=1)
    assert compare(model, prompt, logits).has_close_logits()
    assert not compare(model, prompt.flip(1), logits).has_close_logits()
    with pytest.raises(ValueError, match="the cache holds 11 tokens, but this makes 12"):
        llama(prompt[:, :1])
