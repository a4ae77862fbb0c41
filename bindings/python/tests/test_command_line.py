"""`python -m warpsmith`, and `lift` and `inspect`, beside the program that CMake builds."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

import warpsmith
from samples import BUILD, ROOT, SAXPY, SAXPY_SIGNATURE

PROGRAM = [BUILD / "bin/warpsmith"]
PACKAGE = [sys.executable, "-m", "warpsmith"]
AMDGCN = SAXPY.with_suffix(".s")
needs_ptxas = pytest.mark.skipif(not shutil.which("ptxas"), reason="ptxas is not on the PATH")


def outcome(*command, text=b""):
    result = subprocess.run(command, input=text, capture_output=True)
    return result.returncode, result.stdout.decode(), result.stderr


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--version"],
        ["emit", "rms_norm", "--target", "sm_90a"],
        ["check", "-"],
        ["check", b"no such \xff file.ptx"],
        ["run", ROOT / "tests/data/h100/tma_store_2d_plain"],
        ["sanitize", "--", "sh", "-c", "echo $LD_PRELOAD; grep SigIgn /proc/self/status; exit 7"],
    ],
)
def test_the_package_has_the_whole_command(words):
    text = SAXPY.read_bytes().replace(b"fma.", b"fmaa.")
    assert outcome(*PACKAGE, *words, text=text) == outcome(*PROGRAM, *words, text=text)


def test_the_command_prints_warnings(monkeypatch):
    monkeypatch.setenv("WARPSMITH_DUMP_DIR", str(SAXPY / "under_a_file"))
    _, _, errors = outcome(*PACKAGE, "run", ROOT / "tests/data/h100/tma_store_2d_plain")
    assert b"warning" in errors


def test_a_closed_pipe_ends_the_command_quietly():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*PACKAGE, "fmt", "-"], **pipes) as process:
        process.stdout.close()
        process.stdin.write(SAXPY.read_bytes())
        process.stdin.close()
        assert (process.wait(), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_the_extension_needs_no_shared_fmt():
    assert "libfmt" not in outcome("ldd", warpsmith._core.__file__)[1]


@pytest.mark.parametrize("path", [SAXPY, AMDGCN])
def test_lift_gives_what_the_command_does(path):
    assert warpsmith.lift(path, main=True) == outcome(*PROGRAM, "lift", "--main", path)[1]
    assert warpsmith.lift(warpsmith.parse(path)) == outcome(*PROGRAM, "lift", path)[1]


def test_lift_takes_the_assemblers_options(tmp_path):
    (tmp_path / "last.inc").write_text("s_endpgm\n")
    text = 's_nop WAIT\n.include "last.inc"\n'
    code = warpsmith.lift(text, target="gfx942", symbols={"WAIT": 3}, include_folders=[tmp_path])
    assert "s_nop(3)" in code and "s_endpgm" in code


def test_lift_refuses_what_is_invalid():
    with pytest.raises(warpsmith.InputError, match="fmaa"):
        warpsmith.lift(SAXPY.read_text().replace("fma.", "fmaa."))
    with pytest.raises(warpsmith.InputError, match="sm_1"):
        warpsmith.lift(SAXPY, target="sm_1")


@pytest.mark.parametrize("path", [pytest.param(SAXPY, marks=needs_ptxas), AMDGCN])
def test_inspect_gives_what_the_command_does(path, tmp_path):
    options = ["--threads", "32", "--shared-bytes", "1024", "--sass", "--json", tmp_path / "report"]
    _, text, _ = outcome(*PROGRAM, "inspect", path, *options)
    report = warpsmith.inspect(path, threads=32, shared_bytes=1024, sass=True)
    assert str(report) == text
    assert report.kernels == json.loads((tmp_path / "report").read_text())["kernels"]
    assert report.kernels[0]["registers"] > 0


@needs_ptxas
def test_inspect_takes_the_block_from_a_kernels_signature():
    (kernel,) = warpsmith.inspect(warpsmith.load(SAXPY, SAXPY_SIGNATURE), target="sm_90").kernels
    assert (kernel["target"], kernel["occupancy"]["threads"]) == ("sm_90", 32)


def test_inspect_says_that_it_lacks_ptxas(tmp_path):
    with pytest.raises(warpsmith.Unavailable, match="ptxas"):
        warpsmith.inspect(SAXPY, ptxas=tmp_path / "ptxas")
