"""What `load` gives: its checks, its module variables, its lifetime and its copies."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

import warpsmith
from samples import SAXPY, SAXPY_SIGNATURE, load_counter, load_scale, resident_bytes

X = np.ones(2, "float32")


def counts(*counters):
    return [int(counter(X)[0]) for counter in counters]


def test_each_load_has_its_own_variables():
    first, second = load_counter(), load_counter()
    assert counts(first, first, second) == [0, 1, 0]
    assert counts(copy.copy(first), copy.deepcopy(first), first) == [2, 0, 3]
    del first
    assert counts(load_counter(), second) == [0, 1]


def test_dropping_one_load_leaves_its_twin():
    first, second = load_scale(), load_scale()
    assert first(X, 2)[0] == 2
    del first
    assert second(X, 3)[0] == 3


def test_a_kernel_is_freed_with_its_last_user():
    before = resident_bytes()
    for extra in range(40):
        assert counts(load_counter(words=(1 << 20) + extra)) == [0]
    assert resident_bytes() - before < 60 << 20, "they have 160 MiB of variables"


@pytest.mark.parametrize(
    "suffix, right, wrong, message",
    [
        (".ptx", "fma.rn.f32", "fma.f32", "rounding|\\.rn"),
        (".s", "vmcnt(0)", "vmcnt(2)", r"s_waitcnt vmcnt\(0\)"),
    ],
)
def test_load_checks_the_text(suffix, right, wrong, message):
    text = SAXPY.with_suffix(suffix).read_text().replace(right, wrong)
    with pytest.raises(warpsmith.InputError, match=message):
        warpsmith.load(text, SAXPY_SIGNATURE)
    assert warpsmith.load(text, SAXPY_SIGNATURE, check=False).name == "saxpy"


def test_load_passes_on_the_checkers_warnings():
    text = SAXPY.read_text().replace("fma.rn", "{ .reg .u32 i; mov.u32 i, 0x100000000; } fma.rn")
    with pytest.warns(warpsmith.KernelWarning, match="warning") as caught:
        warpsmith.load(text, SAXPY_SIGNATURE)
    assert caught[0].filename == __file__


def test_a_pickled_kernel_works_in_another_process(tmp_path):
    source = tmp_path / "saxpy.s"
    source.write_bytes(SAXPY.with_suffix(".s").read_bytes())
    pair = warpsmith.differentiable(load_scale(), load_scale())
    data = pickle.dumps((warpsmith.load(source, SAXPY_SIGNATURE), pair, X))
    source.unlink()
    program = (
        "import pickle, sys; saxpy, pair, x = pickle.load(sys.stdin.buffer); "
        "print(*saxpy(x, pair(x, 2), a=3))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], input=data) == b"5.0 5.0\n"
