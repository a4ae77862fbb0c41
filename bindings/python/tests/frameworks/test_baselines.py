"""gpu-check's comparison with PyTorch, on the CPU device."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import pytorch_baselines
import warpsmith
from gpu_check.stages import with_pytorch_baseline
from pytorch_baselines import BASELINES, compare, find_difference
from samples import BUILD, ROOT

SHAPES = {
    "gemm_swiglu": [24, 32, 64],
    "grouped_gemm": [2, 16, 32, 64],
    "attention": [1, 2, 70, 64],
    "attention_causal": [1, 2, 70, 64],
    "attention_decode": [2, 4, 2, 3, 70, 64],
    "attention_extend": [1, 2, 30, 70, 64],
    "attention_varlen": [3, 2, 70, 64],
}


def test_gpu_check_runs_every_baseline():
    assert with_pytorch_baseline() == list(BASELINES)


@pytest.mark.parametrize("kernel", BASELINES)
def test_each_baseline_computes_what_its_kernel_does(kernel, monkeypatch):
    # There is no cuDNN to ask for on the host.
    monkeypatch.setattr(pytorch_baselines, "sdpa_kernel", contextlib.nullcontext)
    assert compare(BASELINES[kernel], "bf16", SHAPES.get(kernel, [5, 256]), "cpu") is None


@pytest.mark.parametrize("wrong", [0, float("nan")])
def test_one_wrong_element_is_found(wrong):
    theirs = torch.full((3, 8), 1e-4)
    ours = theirs.clone()
    ours[2, 5] = wrong
    assert find_difference(ours, theirs).startswith("element [2, 5] is ")


def test_host_cost_runs_every_call_on_the_stand_in():
    options = [Path(warpsmith.__path__[0]).parent, "--stand-in", BUILD / "tests/stand_in"]
    command = [sys.executable, ROOT / "bench/host_cost.py", *options, "--rounds", "1"]
    assert subprocess.check_output(command, text=True).count(" us (1.00)") == 6
